#pragma once

namespace assay {

// From now on the first SIGINT or SIGTERM only asks this program to stop. Another ends it.
void catch_first_interrupt();
bool is_interrupted();

inline constexpr const char* kInterrupted = "interrupted";

}  // namespace assay
