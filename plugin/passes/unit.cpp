#include "unit.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>

using namespace llvm;
using ferry::unit_record;

unit_record unit_record::take_from(Module &module) {
    unit_record record;
    NamedMDNode *list = module.getNamedMetadata("llvm.commandline");
    if (!list || list->getNumOperands() != 1) return record;
    const auto [command, text] =
        cast<MDString>(list->getOperand(0)->getOperand(0))->getString().split(unit_heading);
    record.text = text;
    LLVMContext &context = module.getContext();
    if (command.empty())
        list->eraseFromParent();
    else
        list->setOperand(0, MDNode::get(context, MDString::get(context, command)));
    return record;
}

// Clang has already reported a file that cannot be read.
unit_record unit_record::read_from_bitcode(StringRef path) {
    auto bytes = MemoryBuffer::getFile(path);
    if (!bytes) return {};
    LLVMContext context;
    auto module = expectedToOptional(getLazyBitcodeModule(**bytes, context));
    return module ? take_from(**module) : unit_record();
}

SmallVector<StringRef> unit_record::lines(StringRef word) const {
    SmallVector<StringRef> found;
    for (StringRef line : split(text, '\n'))
        if (line.consume_front(word) && line.consume_front(" ")) found.push_back(line);
    return found;
}
