// Linked into every program that uses Ferry. Clang 19 takes GPU code from a static library only for
// the targets that some plain object file of the link was also compiled for. This is that file.
typedef int ferry_impl_anchor;
