// What launch.rs does, in bare OpenCL calls. Arguments: a SPIR-V file, and `first` or `all`.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <fstream>
#include <iterator>
#include <string>
#include <tuple>

#include "timing.h"

int main(int, char **arguments) {
  std::ifstream file(arguments[1], std::ios::binary);
  std::vector<char> spirv(std::istreambuf_iterator<char>(file), {});
  cl_platform_id platform;
  cl_device_id device;
  CHECK(clGetPlatformIDs(1, &platform, nullptr));
  CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  cl_program program = clCreateProgramWithIL(context, spirv.data(), spirv.size(), nullptr);
  CHECK(clBuildProgram(program, 1, &device, "-cl-std=CL3.0", nullptr, nullptr));
  cl_kernel kernel = clCreateKernel(program, "saxpy", nullptr);

  auto allocate = [&](size_t bytes) { return clSVMAlloc(context, CL_MEM_READ_WRITE, bytes, 0); };
  auto copy = [&](void *to, const void *from, size_t bytes) {
    CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, to, from, bytes, 0, nullptr, nullptr));
  };
  std::vector<float> values(64, 1);
  void *x = allocate(256), *y = allocate(256);
  auto launch = [&] {
    int n = 64;
    float a = 2;
    size_t size = 64;
    CHECK(clSetKernelArg(kernel, 0, sizeof n, &n));
    CHECK(clSetKernelArg(kernel, 1, sizeof a, &a));
    CHECK(clSetKernelArgSVMPointer(kernel, 2, x));
    CHECK(clSetKernelArgSVMPointer(kernel, 3, y));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &size, &size, 0, nullptr, nullptr));
  };
  copy(x, values.data(), 256);
  copy(y, values.data(), 256);
  launch();
  copy(values.data(), y, 256);
  CHECK(values[63] - 3);
  if (arguments[2] == std::string("first")) return 0;

  measure("launch", 201, 500, launch, [&] { CHECK(clFinish(queue)); });
  for (auto [name, bytes, batches] : {std::tuple("4KB", 4 << 10, 2001), std::tuple("256MB", 256 << 20, 11)}) {
    std::vector<char> host(bytes, 1);
    void *buffer = allocate(bytes);
    measure((std::string("upload-") + name).c_str(), batches, 1, [&] { copy(buffer, host.data(), host.size()); }, [] {});
    measure((std::string("download-") + name).c_str(), batches, 1, [&] { copy(host.data(), buffer, host.size()); }, [] {});
  }
}
