#include "common/matrix.hpp"

#include <cstring>

#include "common/errors.hpp"

namespace seqassoc {
namespace {

template <typename T>
void convert(const char* source, Index stride, Index count, double* out) {
  auto read = [](const char* address) {
    T value;
    std::memcpy(&value, address, sizeof value);  // NumPy arrays may be unaligned.
    return static_cast<double>(value);
  };
  if (stride == sizeof(T)) {
    for (Index i = 0; i < count; ++i) out[i] = read(source + i * sizeof(T));
  } else {
    for (Index i = 0; i < count; ++i) {
      // A caller that reads across the grain asks for the neighbouring runs next.
      __builtin_prefetch(source + i * stride + 64, 0, 2);
      out[i] = read(source + i * stride);
    }
  }
}

void read_run(const Matrix& matrix, Index offset, Index stride, Index count, double* out) {
  const char* source = static_cast<const char*>(matrix.data) + offset;
  switch (matrix.type) {
    case SEQASSOC_FLOAT64:
      return convert<double>(source, stride, count, out);
    case SEQASSOC_FLOAT32:
      return convert<float>(source, stride, count, out);
    case SEQASSOC_INT8:
      return convert<std::int8_t>(source, stride, count, out);
    case SEQASSOC_UINT8:
      return convert<std::uint8_t>(source, stride, count, out);
    case SEQASSOC_INT16:
      return convert<std::int16_t>(source, stride, count, out);
    case SEQASSOC_UINT16:
      return convert<std::uint16_t>(source, stride, count, out);
    case SEQASSOC_INT32:
      return convert<std::int32_t>(source, stride, count, out);
    case SEQASSOC_INT64:
      return convert<std::int64_t>(source, stride, count, out);
  }
  require(false, "unknown matrix type");
}

}  // namespace

void read_row(const Matrix& matrix, Index row, double* out) {
  read_run(matrix, row * matrix.row_stride, matrix.column_stride, matrix.columns, out);
}

void read_column(const Matrix& matrix, Index column, Index first_row, Index count, double* out) {
  read_run(matrix, first_row * matrix.row_stride + column * matrix.column_stride, matrix.row_stride,
           count, out);
}

}  // namespace seqassoc
