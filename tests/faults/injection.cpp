// The linker puts these in front of the real calls, in octavo-faulty. FAULT names a kind of call,
// and FAULT_AT the first of them that fails, counted from 1; with 0, none does. It prints "fired"
// when one fails, and their number at the end. WITHOUT_NAMELESS_FILES makes the disk behave as NFS
// does.
#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <string_view>

#include "renderer/device/opencl.h"

#define WRAP(name)                                 \
  decltype(name) real_##name asm("__real_" #name); \
  decltype(name) failing_##name asm("__wrap_" #name)

// NOLINTBEGIN(readability-identifier-naming): the names are those of the calls
WRAP(open);
WRAP(pread);
WRAP(pwrite);
WRAP(fsync);
WRAP(linkat);
WRAP(clCreateContext);
WRAP(clCreateBuffer);
WRAP(clBuildProgram);
WRAP(clEnqueueNDRangeKernel);
WRAP(clEnqueueReadBuffer);
WRAP(clEnqueueWriteBuffer);
WRAP(clFinish);
WRAP(clWaitForEvents);
void* real_new(size_t bytes) asm("__real__Znwm");
void* failing_new(size_t bytes) asm("__wrap__Znwm");

namespace {

// Smaller allocations come from memory that the process has already.
constexpr size_t kLeastFailingBytes = 1024;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// Until its first file, the program is defining its options.
std::atomic<bool> has_opened_file = false;

struct Fault {
  ~Fault() { std::printf("\ncalls %ld\n", calls.load()); }

  // A full disk and a lost device stay so.
  bool strikes(std::string_view call_kind) {
    if (call_kind != kind) return false;
    const long call = ++calls;
    const bool lasts = kind == "disk" || kind == "device";
    if (call == first) dprintf(STDOUT_FILENO, "fired\n");
    return first > 0 && (lasts ? call >= first : call == first);
  }

  std::string_view kind = variable("FAULT");
  long first = std::strtol(variable("FAULT_AT").data(), nullptr, 10);
  std::atomic<long> calls = 0;
};

Fault& fault() {
  static Fault only;
  return only;
}

int failure(int code) {
  errno = code;
  return -1;
}

// What NVIDIA's driver answers once a GPU has been reset, and for a buffer that does not fit.
cl_int device_status() {
  if (fault().strikes("device")) return CL_OUT_OF_RESOURCES;
  return fault().strikes("device-memory") ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_SUCCESS;
}

template <typename... Arguments>
cl_int unless_failing(cl_int (*call)(Arguments...), std::type_identity_t<Arguments>... arguments) {
  const cl_int status = device_status();
  return status != CL_SUCCESS ? status : call(arguments...);
}

}  // namespace

int failing_open(const char* path, int flags, ...) {  // NOLINT(cert-dcl50-cpp): as the real one
  const bool is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
  const bool creates = is_nameless || (flags & O_CREAT) != 0;
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = creates ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  has_opened_file = true;
  if (is_nameless && !variable("WITHOUT_NAMELESS_FILES").empty()) return failure(EOPNOTSUPP);
  return creates && fault().strikes("disk") ? failure(ENOSPC) : real_open(path, flags, mode);
}

ssize_t failing_pread(int file, void* bytes, size_t count, off_t position) {
  return fault().strikes("read") ? failure(EIO) : real_pread(file, bytes, count, position);
}

ssize_t failing_pwrite(int file, const void* bytes, size_t count, off_t position) {
  return fault().strikes("disk") ? failure(ENOSPC) : real_pwrite(file, bytes, count, position);
}

int failing_fsync(int file) {
  if (fault().strikes("kill")) raise(SIGKILL);
  return fault().strikes("disk") ? failure(ENOSPC) : real_fsync(file);
}

int failing_linkat(int from_folder, const char* from, int to_folder, const char* to,
                   int flags) noexcept {
  return fault().strikes("disk") ? failure(ENOSPC)
                                 : real_linkat(from_folder, from, to_folder, to, flags);
}

void* failing_new(size_t bytes) {
  if (has_opened_file && bytes >= kLeastFailingBytes && fault().strikes("memory"))
    throw std::bad_alloc();
  return real_new(bytes);
}

cl_context failing_clCreateContext(const cl_context_properties* properties, cl_uint count,
                                   const cl_device_id* devices,
                                   void (*notify)(const char*, const void*, size_t, void*),
                                   void* user, cl_int* status) {
  if ((*status = device_status()) != CL_SUCCESS) return nullptr;
  return real_clCreateContext(properties, count, devices, notify, user, status);
}

cl_mem failing_clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host,
                              cl_int* status) {
  if ((*status = device_status()) != CL_SUCCESS) return nullptr;
  return real_clCreateBuffer(context, flags, bytes, host, status);
}

cl_int failing_clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                              const char* options, void (*notify)(cl_program, void*), void* user) {
  return unless_failing(real_clBuildProgram, program, count, devices, options, notify, user);
}

cl_int failing_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                      const size_t* offset, const size_t* size,
                                      const size_t* group_size, cl_uint count,
                                      const cl_event* after, cl_event* event) {
  return unless_failing(real_clEnqueueNDRangeKernel, queue, kernel, dimensions, offset, size,
                        group_size, count, after, event);
}

cl_int failing_clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                   size_t offset, size_t bytes, void* host, cl_uint count,
                                   const cl_event* after, cl_event* event) {
  return unless_failing(real_clEnqueueReadBuffer, queue, buffer, blocks, offset, bytes, host, count,
                        after, event);
}

cl_int failing_clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                    size_t offset, size_t bytes, const void* host, cl_uint count,
                                    const cl_event* after, cl_event* event) {
  return unless_failing(real_clEnqueueWriteBuffer, queue, buffer, blocks, offset, bytes, host,
                        count, after, event);
}

// These two still wait, since the work of a device that is really lost has stopped.
cl_int failing_clFinish(cl_command_queue queue) {
  return std::min(real_clFinish(queue), device_status());
}

cl_int failing_clWaitForEvents(cl_uint count, const cl_event* events) {
  return std::min(real_clWaitForEvents(count, events), device_status());
}
// NOLINTEND(readability-identifier-naming)
