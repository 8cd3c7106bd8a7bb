#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace assay {

// A folder that is removed with this object, or by a later run if this one is killed.
class ScratchFolder {
 public:
  explicit ScratchFolder(const std::filesystem::path& parent);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }
  // These throw CannotRun: a full disk is no fault of the kernel's.
  void write(const std::string& name, std::string_view contents) const;
  std::string read(const std::string& name) const;

 private:
  std::filesystem::path path_;
};

// Compiler results by key, a hex digest. Each is one checksummed file that appears whole or not at
// all, so runs may share the folder or be killed, and a damaged entry is only a miss.
class Cache {
 public:
  // If the folder cannot be written, a temporary one serves for this run.
  Cache(const std::filesystem::path& folder, std::uint64_t limit_bytes);
  // ASSAY_CACHE_DIR or the user's cache folder, limited to ASSAY_CACHE_MB. Throws UsageError.
  static Cache from_environment();
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;
  // Drops the entries least lately used, down to the limit.
  ~Cache();

  std::optional<std::string> find(const std::string& key) const;
  void store(const std::string& key, const std::string& value);
  // Threads that want the same key wait for one of them to make it.
  std::string find_or_make(const std::string& key, const std::function<std::string()>& make);

  ScratchFolder scratch() const { return ScratchFolder(folder_ / "scratch"); }

 private:
  void trim() const;

  std::optional<ScratchFolder> fallback_;
  std::filesystem::path folder_;
  std::uint64_t limit_bytes_;
  std::atomic<bool> has_grown_ = false;
  std::mutex mutex_;
  std::map<std::string, std::mutex> making_;
};

}  // namespace assay
