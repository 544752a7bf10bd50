// What lies at an offset within a variable, and how the source spells it.
#ifndef FERRY_PLUGIN_LAYOUT_H
#define FERRY_PLUGIN_LAYOUT_H

#include <llvm/IR/Module.h>

#include <map>

namespace ferry::touch {
struct member {
    std::string path; // Such as ".mesh.x", with "[]" for each array that it lies in.
    int64_t offset = 0; // In the first element of each array that it lies in.
    bool is_pointer = false; // The offset is that of a pointer, or of a view's `data`.
    bool is_view = false; // Then `path` leads to the view.
    int64_t stride = 0, count = 1; // Of the array around it, for those that `pointers_in` lists.
};

class layouts {
  public:
    // Clang names the address of a member after that member, unless it discards names.
    explicit layouts(llvm::Module &module);

    member member_at(llvm::Type *type, int64_t offset) const;

    // The pointers and views that start in the bytes from `begin` to `end`. An array gives one.
    llvm::SmallVector<member> pointers_in(llvm::Type *type, int64_t begin, int64_t end) const;

    // How many elements, `stride` bytes apart, remain in the array around `offset`.
    int64_t elements_from(llvm::Type *type, int64_t offset, int64_t stride) const;

    // The offset of a member of the struct with that tag, or -1.
    int64_t offset_of(llvm::StringRef tag, llvm::StringRef name) const;

    int64_t size_of(llvm::Type *type) const;

  private:
    void list_pointers(llvm::Type *type, member at, llvm::SmallVector<member> &found) const;
    std::string name_of(llvm::StructType *type, unsigned field) const;

    const llvm::DataLayout &data;
    std::map<std::pair<llvm::StructType *, unsigned>, std::string> names;
};

// The type of the variable whose address `value` is, or null.
llvm::Type *type_behind(llvm::Value *value);

// The value that `value` is a copy of, through the variables that unoptimised code keeps.
llvm::Value *original_of(llvm::Value *value);

// Whether the host and its devices should agree on the value: a file-scope or static variable of
// the user's.
bool is_program_variable(const llvm::GlobalVariable &variable);

// Whether the name belongs to Ferry, the compiler or OpenMP.
bool is_reserved(llvm::StringRef name);
} // namespace ferry::touch

#endif
