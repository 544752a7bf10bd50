// What Clang's front end knows about a translation unit and the passes need. checks/unit.cpp writes
// it as lines of text, after any command line that Clang records in the module. There it also
// reaches another process: a device's pass reads the host's module, and -save-temps splits a pass.
//
//     identity <hash>                    the same in every pass, and in no other compilation
//     host <path>                        the host's bitcode, for a device's pass
//     constant <name>                    a function's static constexpr variable
//     library <path>                     bitcode that Clang links into a device's code
//     captures <kernel> <variable> ...   the host's order of the arguments
//     align <kernel> <index> <bytes>     an argument whose declaration has _Alignas
//     views <kernel> <index> <view> ...  those in an argument, as views.h describes
//     order <kernel> <index> ...         for each of the host's, the device's argument, or -1
//     device <function>                  device code that other files or pointers can call
//     slot <name> <kind>                 a marked or unmarked variable, or a function
//     member <variable>:<offset> <path>  how the source spells a pointer or view in a variable
//     pointers translated                the file calls or compares pointers to functions
//     reads <function> <index>           a parameter of another file's function points to const
//     cuda <whole or relocatable>        ferry-nvcc is compiling the file
//     cuda fast                          and was given --use_fast_math
//     kernels <path>                     the bitcode of its kernels for the host's cores
//
// A kernel is written <function>_l<line>, and then _<n> if it is not the first on its line.
#ifndef FERRY_PLUGIN_UNIT_H
#define FERRY_PLUGIN_UNIT_H

#include <string>

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

namespace llvm {
class Module;
}

namespace ferry {
constexpr llvm::StringRef unit_heading = "\nferry-unit\n";

class unit_record {
  public:
    // Removes the record from `module`. It is empty if there was none.
    static unit_record take_from(llvm::Module &module);
    static unit_record read_from_bitcode(llvm::StringRef path);

    // The rest of each line that begins with this word.
    llvm::SmallVector<llvm::StringRef> lines(llvm::StringRef word) const;

  private:
    std::string text;
};
} // namespace ferry

#endif
