// Writes the records of lib/touch/records.h into the host's code.
#ifndef FERRY_PLUGIN_RECORDS_H
#define FERRY_PLUGIN_RECORDS_H

#include "flow.h"
#include "slots.h"

namespace ferry::touch {
struct described {
    llvm::Constant *uses = nullptr; // Null if there is nothing to check.
    llvm::SetVector<int> roots; // Those that the library reads.
    bool reaches_program = false; // Its variables, other files, or pointers to functions.
};

class recorder {
  public:
    recorder(flow_context &shared, const unit_record &of);

    // `id` is the address by which OpenMP knows the kernel, or null.
    described describe_kernel(llvm::Function &kernel, llvm::ArrayRef<llvm::Type *> types,
                              llvm::Constant *id);
    // For one of the user's own target regions, only the variables matter.
    described describe_region(llvm::Function &region);
    // After the kernels: what other files, and calls through pointers, need to know.
    void describe_file();

    // The records of the executable or library that the file will be part of.
    llvm::Constant *binary();

  private:
    enum class roles { kernel, region, function };
    described describe(llvm::Function &function, llvm::ArrayRef<llvm::Type *> types, roles role,
                       llvm::Constant *id);
    std::string name_of(const place &source) const;
    void describe_function(llvm::Function &function);
    llvm::Constant *describe_variable(llvm::GlobalVariable &variable);
    void describe_size(llvm::GlobalVariable &variable);
    llvm::Constant *describe_slots();
    llvm::Constant *text(llvm::StringRef words);
    llvm::Constant *number(int64_t value, unsigned bits = 64);
    llvm::Constant *pointer_or_null(llvm::Constant *pointer);
    llvm::GlobalVariable *define(llvm::Constant *value, const llvm::Twine &name, bool is_constant);
    llvm::GlobalVariable *elsewhere(const llvm::Twine &name);
    void enlist(llvm::Constant *record, llvm::StringRef section);

    flow_context &context;
    const unit_record &unit;
    const slot_list slots;
    llvm::Constant *table = nullptr;
    llvm::DenseMap<llvm::GlobalVariable *, llvm::Constant *> variables;
    llvm::SetVector<llvm::Function *> functions; // Those that need a record of their own.
    llvm::SmallVector<llvm::GlobalValue *> entries;
};
} // namespace ferry::touch

#endif
