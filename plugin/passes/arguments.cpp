// Gives a device's kernel its arguments as the host sends them.
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

#include "passes.h"
#include "views.h"

using namespace llvm;

// A kernel's name is the prefix, two fields that identify its file, and the name in the record.
static Function *find_kernel(Module &module, StringRef name) {
    for (Function &function : module)
        if (StringRef rest = function.getName(); rest.consume_front(ferry::kernel_prefix) &&
                                                 rest.split('_').second.split('_').second == name)
            return &function;
    return nullptr;
}

Function &ferry::change_parameters(Function &function, ArrayRef<parameter> parameters, Type *result,
                                   bool keeps_address) {
    const AttributeList old = function.getAttributes();
    SmallVector<Type *> types;
    SmallVector<AttributeSet> attributes;
    for (const parameter &each : parameters) {
        types.push_back(each.type);
        attributes.push_back(each.was ? old.getParamAttrs(each.was->getArgNo()) : AttributeSet());
    }
    Function *changed = Function::Create(
        FunctionType::get(result ? result : function.getReturnType(), types, function.isVarArg()),
        function.getLinkage(), "", function.getParent());
    changed->copyAttributesFrom(&function);
    changed->setAttributes(
        AttributeList::get(function.getContext(), old.getFnAttrs(), old.getRetAttrs(), attributes));
    // LLVM 19 caches by address which functions are NVIDIA kernels, and may know this address as
    // one that is not. It then goes by the calling convention.
    if (Triple(function.getParent()->getTargetTriple()).isNVPTX() &&
        function.getName().starts_with(kernel_prefix))
        changed->setCallingConv(CallingConv::PTX_Kernel);
    changed->setComdat(function.getComdat());
    changed->copyMetadata(&function, 0);
    copy_debug_format(*changed, function);
    changed->takeName(&function);
    changed->splice(changed->begin(), &function);
    for (Argument &argument : changed->args())
        if (Argument *was = parameters[argument.getArgNo()].was) was->replaceAllUsesWith(&argument);
    function.replaceAllUsesWith(changed);
    if (!keeps_address) {
        function.eraseFromParent();
        return *changed;
    }
    function.deleteBody();
    function.setAttributes({});
    function.setComdat(nullptr);
    function.setCallingConv(CallingConv::C);
    return *changed;
}

// Clang gives a parameter only the alignment of its type.
void ferry::declare_alignments(Module &module, const unit_record &unit) {
    for (const StringRef line : unit.lines("align")) {
        const auto [name, numbers] = line.split(' ');
        Function *kernel = find_kernel(module, name);
        unsigned index = 0, bytes = 0;
        if (!kernel || !to_integer(numbers.split(' ').first, index) ||
            !to_integer(numbers.split(' ').second, bytes) || !is_marked_kernel(*kernel))
            continue;
        kernel->addParamAttr(1 + index,
                             Attribute::getWithAlignment(module.getContext(), Align(bytes)));
    }
}

SmallVector<ferry::view_capture> ferry::captures_with_views(Module &module,
                                                            const unit_record &unit) {
    SmallVector<view_capture> captures;
    for (const StringRef line : unit.lines("views")) {
        const auto [name, rest] = line.split(' ');
        const auto [number, views] = rest.split(' ');
        Function *kernel = find_kernel(module, name);
        unsigned index = 0;
        if (kernel && to_integer(number, index))
            captures.push_back(
                {kernel, index, Attribute::get(module.getContext(), views_attribute, views)});
    }
    return captures;
}

void ferry::declare_views(Module &module, const unit_record &unit) {
    for (const auto &[kernel, index, views] : captures_with_views(module, unit))
        if (is_marked_kernel(*kernel)) kernel->addParamAttr(1 + index, views);
}

// Each argument is a word, whether it is a number or a pointer. The first is libomptarget's own.
void ferry::follow_host_order(Module &module, const unit_record &unit) {
    for (const StringRef line : unit.lines("order")) {
        const auto [name, indices] = line.split(' ');
        Function *kernel = find_kernel(module, name);
        if (!kernel) continue; // Its function is never called.
        SmallVector<parameter> parameters{*kernel->getArg(0)};
        for (const StringRef text : split(indices, ' ')) {
            unsigned index = 0;
            if (to_integer(text, index))
                parameters.push_back(*kernel->getArg(1 + index));
            else
                parameters.push_back(Type::getInt64Ty(module.getContext()));
        }
        change_parameters(*kernel, parameters);
    }
}
