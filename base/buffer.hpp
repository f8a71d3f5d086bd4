#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace latchtrace {

// A vector of plain data that leaves new elements unwritten, so that a frame can be sized for the
// worst case and filled through a pointer. Resizing costs nothing in an unoptimised build either.
template <class T>
class Buffer {
 public:
  static_assert(std::is_trivially_copyable_v<T>);

  Buffer() = default;
  explicit Buffer(std::size_t size) { resize(size); }
  Buffer(const Buffer& other) { assign(other); }
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(const Buffer& other) {
    if (this != &other) assign(other);
    return *this;
  }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer() = default;

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] T* data() { return data_.get(); }
  [[nodiscard]] const T* data() const { return data_.get(); }
  [[nodiscard]] T* begin() { return data(); }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] T* end() { return data() + size_; }
  [[nodiscard]] const T* end() const { return data() + size_; }
  // Through a span, whose index a build with assertions checks.
  T& operator[](std::size_t index) { return std::span<T>(data(), size_)[index]; }
  const T& operator[](std::size_t index) const { return std::span<const T>(data(), size_)[index]; }
  [[nodiscard]] const T& front() const { return (*this)[0]; }
  [[nodiscard]] T& back() { return (*this)[size_ - 1]; }
  [[nodiscard]] const T& back() const { return (*this)[size_ - 1]; }

  void resize(std::size_t size) {
    if (size > capacity_) [[unlikely]]
      reserve(std::max(size, 2 * size_));
    size_ = size;
  }
  void clear() { size_ = 0; }
  void push_back(T value) {
    resize(size_ + 1);
    back() = value;
  }
  // `values` must lie elsewhere.
  void append(std::span<const T> values) {
    resize(size_ + values.size());
    std::ranges::copy(values, end() - values.size());
  }
  void assign(std::span<const T> values) {
    clear();
    append(values);
  }

  bool operator==(const Buffer& other) const { return std::ranges::equal(*this, other); }

 private:
  [[gnu::noinline]] void reserve(std::size_t capacity) {
    std::unique_ptr<T[]> larger = std::make_unique_for_overwrite<T[]>(capacity);
    std::copy_n(data(), size_, larger.get());
    data_ = std::move(larger);
    capacity_ = capacity;
  }
  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  std::unique_ptr<T[]> data_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace latchtrace
