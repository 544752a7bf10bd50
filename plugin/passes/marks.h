// The annotations that Ferry's headers leave for the passes that overlap indices.
#ifndef FERRY_PLUGIN_MARKS_H
#define FERRY_PLUGIN_MARKS_H

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

namespace ferry {
// In ferry_impl_first_trip, of impl/walk.h.
constexpr llvm::StringRef is_free_mark = "ferry_impl_is_free", place_mark = "ferry_impl_place",
                          shared_trips_mark = "ferry_impl_shared_trips";
constexpr llvm::StringRef only_range_mark = "ferry_impl_only_range",
                          fastest_range_mark = "ferry_impl_fastest_range";
// In ferry_impl_walk_start and ferry_impl_walk_next.
constexpr llvm::StringRef rank_mark = "ferry_impl_rank", repeats_mark = "ferry_impl_repeats";
// In ferry_impl_scan_point, of impl/scan.h.
constexpr llvm::StringRef scan_items_mark = "ferry_impl_scan_items",
                          scan_index_mark = "ferry_impl_scan_index",
                          rare_mark = "ferry_impl_is_rare";

// The name of the annotation, or an empty one if `value` is none.
inline llvm::StringRef mark_of(const llvm::Value &value) {
    const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&value);
    llvm::StringRef text;
    if (call && call->getIntrinsicID() == llvm::Intrinsic::annotation)
        llvm::getConstantStringInfo(call->getArgOperand(1), text);
    return text;
}
} // namespace ferry

#endif
