#include "core/pipeline/cache.h"

#include "core/io/memory.h"

#include <algorithm>
#include <utility>

namespace sunder {

Cache::Cache(std::size_t limitBytes) : limitBytes_(std::min<std::size_t>(limitBytes, getMemoryLimit() / 4)) {}

Cache::KeyLock::KeyLock(Cache& cache, std::string key, const TaskContext& taskContext)
    : cache_(cache), key_(std::move(key)) {
    std::unique_lock lock(cache_.mutex_);
    cache_.keyUnlocked_.wait(lock, taskContext.stopToken, [this] { return !cache_.lockedKeys_.contains(key_); });
    taskContext.throwIfCancelled();
    cache_.lockedKeys_.insert(key_);
}

Cache::KeyLock::~KeyLock() {
    const std::scoped_lock lock(cache_.mutex_);
    cache_.lockedKeys_.erase(key_);
    cache_.keyUnlocked_.notify_all();
}

bool Cache::clear() {
    const std::scoped_lock lock(mutex_);
    entriesByKey_.clear();
    entries_.clear();
    return std::exchange(bytes_, 0) > 0;
}

std::size_t Cache::getStoredBytes() const {
    const std::scoped_lock lock(mutex_);
    return bytes_;
}

std::shared_ptr<const void> Cache::findEntry(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = entriesByKey_.find(key);
    if (found == entriesByKey_.end()) {
        return nullptr;
    }
    entries_.splice(entries_.begin(), entries_, found->second);
    return found->second->value;
}

void Cache::store(const std::string& key, std::shared_ptr<const void> value, std::size_t bytes) {
    bytes += 2 * key.size() + sizeof(Entry);
    std::list<Entry> evicted; // freed once the lock is released
    const std::scoped_lock lock(mutex_);
    if (bytes > limitBytes_ || entriesByKey_.contains(key)) {
        return;
    }
    entries_.push_front({key, std::move(value), bytes});
    entriesByKey_.emplace(key, entries_.begin());
    bytes_ += bytes;
    while (bytes_ > limitBytes_) {
        evicted.splice(evicted.end(), entries_, std::prev(entries_.end()));
        bytes_ -= evicted.back().bytes;
        entriesByKey_.erase(evicted.back().key);
    }
}

} // namespace sunder
