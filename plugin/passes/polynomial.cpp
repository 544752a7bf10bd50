#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

#include "../version.h"
#include "polynomial.h"

using namespace llvm;
using ferry::polynomial;

namespace {
constexpr unsigned most_steps = 200, most_terms = 64;

void add_term(polynomial &sum, const polynomial::factors &factors, uint64_t coefficient) {
    if ((sum.terms[factors] += coefficient) == 0) sum.terms.erase(factors);
}

polynomial multiplied(const polynomial &a, const polynomial &b) {
    polynomial product;
    for (const auto &[left, of_left] : a.terms) {
        for (const auto &[right, of_right] : b.terms) {
            polynomial::factors factors;
            std::merge(left.begin(), left.end(), right.begin(), right.end(),
                       std::back_inserter(factors));
            add_term(product, factors, of_left * of_right);
        }
    }
    return product;
}

polynomial expand(const Value &value, const DataLayout &layout, unsigned &steps) {
    polynomial sum, itself = {{{{&value}, 1}}};
    if (const auto *constant = dyn_cast<ConstantInt>(&value)) {
        add_term(sum, {}, constant->getSExtValue());
        return sum;
    }
    if (!polynomial::looks_through(value) || ++steps > most_steps) return itself;
    const auto &user = cast<Instruction>(value);
    const polynomial first = expand(*user.getOperand(0), layout, steps);
    if (const auto *address = dyn_cast<GEPOperator>(&user)) {
        ferry::scaled_indices indices;
        APInt bytes(64, 0);
        if (!address->collectOffset(layout, 64, indices, bytes)) return itself;
        add_term(sum = first, {}, bytes.getZExtValue());
        for (const auto &[index, size] : indices)
            sum = sum.plus(expand(*index, layout, steps), size.getSExtValue());
        return sum;
    }
    if (user.getOpcode() == Instruction::Shl)
        return sum.plus(
            first, static_cast<int64_t>(
                       UINT64_C(1) << cast<ConstantInt>(user.getOperand(1))->getLimitedValue(63)));
    const polynomial second = expand(*user.getOperand(1), layout, steps);
    if (user.getOpcode() != Instruction::Mul)
        return first.plus(second, user.getOpcode() == Instruction::Sub ? -1 : 1);
    return first.terms.size() * second.terms.size() > most_terms ? itself
                                                                 : multiplied(first, second);
}
} // namespace

bool polynomial::looks_through(const Value &value) {
    const auto *user = dyn_cast<Instruction>(&value);
    if (!user) return false;
    if (const auto *address = dyn_cast<GetElementPtrInst>(user))
        return address->getType()->isPointerTy() && address->getAddressSpace() == 0 &&
               all_of(address->indices(), [](const Value *index) {
                   return isa<ConstantInt>(index) || index->getType()->isIntegerTy(64);
               });
    const unsigned opcode = user->getOpcode();
    return user->getType()->isIntegerTy(64) &&
           (opcode == Instruction::Add || opcode == Instruction::Sub ||
            opcode == Instruction::Mul ||
            (opcode == Instruction::Or && cast<PossiblyDisjointInst>(user)->isDisjoint()) ||
            (opcode == Instruction::Shl && isa<ConstantInt>(user->getOperand(1))));
}

polynomial polynomial::of(const Value &value, const DataLayout &layout) {
    unsigned steps = 0;
    return expand(value, layout, steps);
}

polynomial polynomial::plus(const polynomial &other, int64_t times) const {
    polynomial sum = *this;
    for (const auto &[factors, coefficient] : other.terms)
        add_term(sum, factors, coefficient * times);
    return sum;
}

polynomial polynomial::with(const Value *factor, const polynomial &replacement) const {
    polynomial sum;
    for (const auto &[factors, coefficient] : terms) {
        polynomial::factors others = factors;
        llvm::erase(others, factor);
        polynomial term = {{{others, coefficient}}};
        for (size_t n = others.size(); n < factors.size(); n++)
            term = multiplied(term, replacement);
        sum = sum.plus(term, 1);
    }
    return sum;
}
