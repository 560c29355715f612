// Items whose bindings are easy to get wrong. rustc checks each layout as it compiles them.
#include <hip/hip_runtime.h>

// Names that generated code uses itself.
struct Default {};
struct Option { Default Some; };
struct Result { Option fn; bool Self[2][2]; };
struct Kernel { int n; };
enum Arg { Copy };
enum bits { value };
enum s {};
typedef float f32;
namespace core { constexpr int mem = 1; }
constexpr int arguments = 1, stream = 2;

/// "] */ compile_error!("escaped"); /*
/// > - ```rust
/// <pre>
/// ```
///
/// panic!();
/// ```
/// 1.      panic!();
/// ~~~
/// panic!();
struct Documented {
  /** \" }
   *
   *     panic!(); */
  int Zq0_;
};
__global__ void names(Result None, Kernel KERNEL, Arg Arg, f32 _, int _1, Documented foo, bool,
                      bool, bool, bool) {}
__global__ void nothing() {}

// Values at the edges.
enum class Big : unsigned long long { Most = ~0ull };
enum class Small : long long { Least = -9223372036854775807 - 1 };
enum class Answer : bool { No, Yes };
constexpr int LEAST = -2147483647 - 1;
constexpr float PI = 3.14159265f, TINY = 1e-45f;

// Layouts that `#[repr(C)]` does not give unaided.
template <class T> struct Base { T hidden; };
template <class T> struct Derived : Base<T> { T hidden; struct Inner { int z; } in; };
template <class T> struct Derived<T *> { long address; };
struct Overlapping { [[no_unique_address]] Default nothing; int x; };
struct Flexible { int n; float tail[]; };
struct Opaque { const int &reference; _Atomic(int) atomic; int Flexible::*member; __int128 big; };
struct Native { char c; float __attribute__((ext_vector_type(3))) lanes; };
#pragma pack(push, 2)
struct Tight { char c; double d; float4 vector; };
#pragma pack(pop)
struct PartlyPacked { char c; int i __attribute__((packed)); double d; };
struct __attribute__((packed, aligned(8))) PackedAndAligned { char c; int i; };
union Wide { char c[3]; alignas(16) int i; struct { short a, b; }; };
__global__ void layouts(Derived<float>, Derived<int *>, Overlapping, Flexible *, Opaque *, Native,
                        Tight, PartlyPacked, PackedAndAligned, Wide) {}

template <template <class> class C, auto V, class... Rest> __global__ void odd(C<int>, Rest...) {}
template __global__ void odd<Base, '>'>(Base<int>);

extern "C" int variadic(const char *format, const Kernel *const *, int (*rows)[2], ...) { return 0; }
