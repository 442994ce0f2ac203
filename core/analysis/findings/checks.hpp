#pragma once

#include "core/analysis/findings/inquiry.hpp"

// One for each finding, in a file of its name.
namespace pinscope::analysis::check {

void host_buffer_race(Inquiry& inquiry);
void partial_registration(Inquiry& inquiry);
void copy_of_mapped(Inquiry& inquiry);
void round_trip(Inquiry& inquiry);
void duplicate_transfer(Inquiry& inquiry);
void pin_churn(Inquiry& inquiry);
void hidden_staging(Inquiry& inquiry);
void small_transfers(Inquiry& inquiry);
void sync_readback(Inquiry& inquiry);
/// pageable-transfer and async-but-pageable, which share their cause and differ in what the program meant.
void pageable_copies(Inquiry& inquiry);
void slow_link(Inquiry& inquiry);
void no_overlap(Inquiry& inquiry);
void pinned_unused(Inquiry& inquiry);
void pinned_oversize(Inquiry& inquiry);
void waiting_notes(Inquiry& inquiry);

}  // namespace pinscope::analysis::check
