// An address as a sum of products, which stays the same however LLVM has arranged the arithmetic.
#ifndef FERRY_PLUGIN_POLYNOMIAL_H
#define FERRY_PLUGIN_POLYNOMIAL_H

#include <map>
#include <vector>

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Value.h>

namespace ferry {
// The factors of a term are values that are no sums or products, in order of address. The constant
// term has none. Coefficients wrap round, and none is 0.
struct polynomial {
    using factors = std::vector<const llvm::Value *>;
    std::map<factors, uint64_t> terms;

    // `value` is a pointer or a 64-bit integer.
    static polynomial of(const llvm::Value &value, const llvm::DataLayout &layout);
    static bool looks_through(const llvm::Value &value);

    polynomial plus(const polynomial &other, int64_t times) const;
    polynomial with(const llvm::Value *factor, const polynomial &replacement) const;
    bool is_constant() const { return terms.size() == terms.count({}); }
};
} // namespace ferry

#endif
