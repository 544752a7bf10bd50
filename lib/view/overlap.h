// Whether two views of any shapes share memory.
#ifndef FERRY_LIB_VIEW_OVERLAP_H
#define FERRY_LIB_VIEW_OVERLAP_H

#include <ferry/view.h>

// False only if they certainly do not. It tells apart blocks, columns and members of one array.
bool ferry_impl_views_may_overlap(const ferry_impl_any_view *a, ferry_impl_view_type a_type,
                                  const ferry_impl_any_view *b, ferry_impl_view_type b_type);

#endif
