#pragma once

constexpr unsigned kThreads = 64;

inline unsigned blocks_for(size_t items) { return (items + kThreads - 1) / kThreads; }
