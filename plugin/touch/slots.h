// Device code reaches each file-scope variable through a slot, which holds its address there. So
// all copies of an image can share one copy of the variable, and the library can give memory to one
// that is not marked as device code. A file's slots are one array on the device:
//
//     0      null, or the list that translates the host's addresses of functions to the device's
//     1 ...  the address of each variable and function that the front end lists
#ifndef FERRY_PLUGIN_SLOTS_H
#define FERRY_PLUGIN_SLOTS_H

#include <llvm/IR/Module.h>

#include "../passes/unit.h"

namespace ferry::touch {
struct slot {
    llvm::StringRef name;
    int64_t number = 0;
    bool is_marked = false, is_function = false;
};

class slot_list {
  public:
    explicit slot_list(const unit_record &unit);

    bool exists() const { return !slots.empty() || translates; }
    int64_t length() const { return static_cast<int64_t>(slots.size()) + 1; }
    // Its number is 0 if the name has none.
    slot find(llvm::StringRef name) const;

    llvm::SmallVector<slot> slots;
    std::string symbol; // Of the array.
    bool translates; // The file calls or compares pointers to functions.
};
} // namespace ferry::touch

#endif
