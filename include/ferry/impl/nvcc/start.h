// What ferry-nvcc includes first in each file of C++. The parser takes one token before the plug-in
// sees any, and that must be a whole declaration.
#pragma GCC system_header
;
