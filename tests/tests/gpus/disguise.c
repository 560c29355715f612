// An OpenCL layer that has Intel's CPU driver answer as a GPU's does. Kernels really run on it.
//
// It needs no OpenCL headers: a dispatch table is an array of functions, in the order that
// `cl_khr_icd` gives. The macro ARC or MESA picks the GPU. Other platforms are left alone.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum slot { PLATFORM_INFO = 1, DEVICE_INFO = 3, SVM_ALLOC = 126, EXEC_INFO = 135, WITH_IL = 138, SLOTS };
enum { INVALID_VALUE = -30 };
// SPIR-V's numbers.
enum { ID_BOUND = 3, HEADER = 5, CROSS_WORKGROUP = 5, BUILT_IN = 11, LOCAL_INVOCATION_ID = 27 };
enum { OP_VARIABLE = 59, OP_LOAD = 61, OP_DECORATE = 71, OP_VECTOR_SHUFFLE = 79 };

static void *const *driver;
static void *layer[SLOTS];
#define FORWARD(slot, function, ...) ((__typeof__(&function))driver[slot])(__VA_ARGS__)

static int answer(const void *value, size_t size, size_t room, void *to, size_t *size_out) {
  if (to && room < size) return INVALID_VALUE;
  if (to) memcpy(to, value, size);
  if (size_out) *size_out = size;
  return 0;
}
#define NUMBERS(...) answer((uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}), room, to, size)
#define TEXT(text) answer(text, sizeof text, room, to, size)

static int device_info(void *device, unsigned key, size_t room, void *to, size_t *size) {
  void *platform;
  char name[256];
  FORWARD(DEVICE_INFO, device_info, device, 0x1031 /* PLATFORM */, sizeof platform, &platform, 0);
  FORWARD(PLATFORM_INFO, device_info, platform, 0x0902 /* NAME */, sizeof name, name, 0);
  if (strstr(name, "Intel")) switch (key) {
    case 0x1000: return NUMBERS(4); // TYPE: a GPU
    case 0x1053: return NUMBERS(1); // SVM_CAPABILITIES: coarse-grained alone
#ifdef ARC
    case 0x102b: return TEXT("Arc"); // NAME
    case 0x1030: // EXTENSIONS, without cl_khr_fp64
      return TEXT("cl_khr_int64_base_atomics cl_khr_subgroup_ballot cl_khr_subgroup_shuffle "
                  "cl_intel_required_subgroup_size cl_intel_unified_shared_memory");
    case 0x4108: return NUMBERS(8, 16, 32);          // SUB_GROUP_SIZES_INTEL
    case 0x4190: return NUMBERS(1);                  // HOST_MEM_CAPABILITIES_INTEL: access
    case 0x4191: case 0x4192: return NUMBERS(1 | 2); // and for device and shared memory, atomics
#else
    case 0x102b: return TEXT("Mesa");
    case 0x1030: return TEXT("cl_khr_subgroup_shuffle");
    case 0x104d: return NUMBERS(0); // MAX_GLOBAL_VARIABLE_SIZE
    case 0x1069: return answer(&(uint32_t){0}, 4, room, to, size); // GENERIC_ADDRESS_SPACE_SUPPORT
    case 0x4108: return NUMBERS(8, 16, 32);
    case 0x4190: case 0x4191: case 0x4192: return NUMBERS(0);
#endif
  }
  return FORWARD(DEVICE_INFO, device_info, device, key, room, to, size);
}

static void *svm_alloc(void *context, uint64_t flags, size_t bytes, unsigned alignment) {
  int is_fine_grained = flags & 1 << 10;
  return is_fine_grained ? 0 : FORWARD(SVM_ALLOC, svm_alloc, context, flags, bytes, alignment);
}

// A CPU reaches memory that it was not told of, so a test has to look at what it was told.
static int exec_info(void *kernel, unsigned key, size_t size, const void *value) {
  fprintf(stderr, "exec info %#x\n", key);
  return FORWARD(EXEC_INFO, exec_info, kernel, key, size, value);
}

#ifdef MESA
// Refuses a module with a variable in global memory.
static void *with_il(void *context, const uint32_t *words, size_t bytes, int *status) {
  for (size_t at = HEADER; at < bytes / 4; at += words[at] >> 16)
    if ((uint16_t)words[at] == OP_VARIABLE && words[at + 3] == CROSS_WORKGROUP)
      return *status = INVALID_VALUE, NULL;
  return FORWARD(WITH_IL, with_il, context, words, bytes, status);
}
#else
// With SUBGROUPS_ALONG_Y set, swaps the x and y of each work-item's index. In a square block, that
// is the same as laying the subgroups along y.
static void *with_il(void *context, const uint32_t *words, size_t bytes, int *status) {
  uint32_t *swapped = memcpy(malloc(3 * bytes), words, 4 * HEADER), *end = swapped + HEADER, index = 0;
  for (const uint32_t *it = words + HEADER; it < words + bytes / 4; it += *it >> 16) {
    uint32_t *copy = memcpy(end, it, 4 * (*it >> 16));
    end += *it >> 16;
    if ((uint16_t)*it == OP_DECORATE && it[2] == BUILT_IN && it[3] == LOCAL_INVOCATION_ID) index = it[1];
    if ((uint16_t)*it == OP_LOAD && it[3] == index && getenv("SUBGROUPS_ALONG_Y")) {
      uint32_t loaded = copy[2] = swapped[ID_BOUND]++;
      uint32_t shuffle[] = {8 << 16 | OP_VECTOR_SHUFFLE, it[1], it[2], loaded, loaded, 1, 0, 2};
      end = (uint32_t *)memcpy(end, shuffle, sizeof shuffle) + 8;
    }
  }
  void *program = FORWARD(WITH_IL, with_il, context, swapped, 4 * (end - swapped), status);
  free(swapped);
  return program;
}
#endif

int clGetLayerInfo(unsigned key, size_t room, void *to, size_t *size) {
  uint32_t version = 100;
  return key == 0x4240 /* API_VERSION */ ? answer(&version, sizeof version, room, to, size) : INVALID_VALUE;
}

int clInitLayer(unsigned count, void *const *target, unsigned *count_out, void ***table) {
  if (count < SLOTS) return INVALID_VALUE;
  driver = target;
  layer[DEVICE_INFO] = device_info;
  layer[SVM_ALLOC] = svm_alloc;
  layer[EXEC_INFO] = exec_info;
  layer[WITH_IL] = with_il;
  *count_out = SLOTS;
  *table = layer;
  return 0;
}
