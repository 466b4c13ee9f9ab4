#pragma once

#include "core/base/task_context.h"

#include <concepts>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <new>
#include <string>
#include <typeinfo>
#include <unordered_map>
#include <unordered_set>

namespace sunder {

/// Stores the results of pure stages, each under a key that identifies all of its inputs. Above the byte limit it
/// evicts the least recently used entries. Thread-safe.
class Cache {
public:
    /// The limit is `limitBytes`, or a quarter of getMemoryLimit() if that is less.
    explicit Cache(std::size_t limitBytes);

    /// Returns the stored result, or else that of `compute()` (a T or a shared pointer to one), stored at a cost of
    /// `measureBytes(result)`. Two threads that miss the same key at once both compute it. If `compute` runs out of
    /// memory, the cache is emptied and it is called once more.
    template <class T>
    std::shared_ptr<const T> get(const std::string& key, auto&& compute, auto&& measureBytes) {
        if (auto stored = find<T>(key)) {
            return stored;
        }
        const auto computeShared = [&] -> std::shared_ptr<const T> {
            if constexpr (std::same_as<decltype(compute()), T>) {
                return std::make_shared<const T>(compute());
            } else {
                return compute();
            }
        };
        std::shared_ptr<const T> result;
        try {
            result = computeShared();
        } catch (const std::bad_alloc&) {
            if (!clear()) {
                throw;
            }
            result = computeShared();
        }
        store(typeid(T).name() + key, result, static_cast<std::size_t>(std::invoke(measureBytes, *result)));
        return result;
    }

    /// As get() above, for a result whose size is about sizeof(T).
    template <class T>
    std::shared_ptr<const T> get(const std::string& key, auto&& compute) {
        return get<T>(key, compute, [](const T&) { return sizeof(T); });
    }

    /// As get(), for long work: while another thread computes the same key, it waits for that thread's result.
    /// Throws Cancelled if `job` is stopped during the wait.
    template <class T>
    std::shared_ptr<const T> getOnce(const std::string& key, auto&& compute, auto&& measureBytes,
                                     const TaskContext& taskContext) {
        const KeyLock lock(*this, typeid(T).name() + key, taskContext);
        return get<T>(key, compute, measureBytes);
    }

    /// The stored result, or null.
    template <class T>
    std::shared_ptr<const T> find(const std::string& key) {
        return std::static_pointer_cast<const T>(findEntry(typeid(T).name() + key));
    }

    [[nodiscard]] std::size_t getStoredBytes() const;

private:
    struct Entry {
        std::string key;
        std::shared_ptr<const void> value;
        std::size_t bytes;
    };

    /// Exclusive ownership of one key.
    class KeyLock {
    public:
        KeyLock(Cache& cache, std::string key, const TaskContext& taskContext);
        ~KeyLock();
        KeyLock(const KeyLock&) = delete;
        KeyLock& operator=(const KeyLock&) = delete;

    private:
        Cache& cache_;
        std::string key_;
    };

    /// Returns whether there were any entries.
    bool clear();
    std::shared_ptr<const void> findEntry(const std::string& key);
    void store(const std::string& key, std::shared_ptr<const void> value, std::size_t bytes);

    std::size_t limitBytes_;
    std::size_t bytes_ = 0;
    std::list<Entry> entries_; ///< the most recently used comes first
    std::unordered_map<std::string, std::list<Entry>::iterator> entriesByKey_;
    std::unordered_set<std::string> lockedKeys_;
    std::condition_variable_any keyUnlocked_;
    mutable std::mutex mutex_;
};

} // namespace sunder
