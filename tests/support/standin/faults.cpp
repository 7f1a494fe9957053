// The stand-in reads its settings from the environment. Every call of the runtime starts here, and fails if
// the settings say that there is no driver, no device, or that its turn to fail has come.
#include "runtime.h"

#include <atomic>
#include <chrono>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>

namespace standin {
namespace {

std::atomic<uint64_t> counted_calls;
std::atomic<bool> lost, starting;
thread_local cudaError_t last_error;

std::string text_setting(const char *name) {
    const char *value = std::getenv(name);
    return value ? value : "";
}

uint64_t number_setting(const char *name, uint64_t usual) {
    std::string value = text_setting(name);
    return value.empty() ? usual : std::stoull(value);
}

// The last capability in the list goes for all further devices.
std::vector<int> read_capabilities() {
    std::string list = text_setting("MANYGREP_STANDIN_CAPABILITY");
    std::vector<int> capabilities(number_setting("MANYGREP_STANDIN_DEVICES", 1), 75);
    for (int &capability : capabilities) {
        if (!list.empty())
            capability = std::stoi(list);
        list.erase(0, list.find(',') + 1);
    }
    return capabilities;
}

Settings read_settings() {
    Settings read{};
    read.driver = static_cast<int>(number_setting("MANYGREP_STANDIN_DRIVER", CUDART_VERSION));
    read.capabilities = read_capabilities();
    read.memory = number_setting("MANYGREP_STANDIN_MEMORY", uint64_t{16} << 30);
    read.block_threads = static_cast<int>(number_setting("MANYGREP_STANDIN_THREADS", 64));
    read.shared_size = static_cast<int>(number_setting("MANYGREP_STANDIN_SHARED", 64 << 10));
    read.busy = number_setting("MANYGREP_STANDIN_BUSY", 0) != 0;
    read.start_milliseconds = number_setting("MANYGREP_STANDIN_START", 0);
    read.seed = number_setting("MANYGREP_TEST_SEED", 0);
    read.fail_log = text_setting("MANYGREP_STANDIN_FAIL_LOG");

    std::string fault = text_setting("MANYGREP_STANDIN_FAIL");
    if (!fault.empty()) {
        size_t colon = fault.find(':');
        if (colon != std::string::npos)
            read.fail_name = fault.substr(0, colon);
        read.fail_at = std::stoull(fault.substr(colon + 1));
        read.fail_sticky = fault.back() == '+';
    }
    return read;
}

bool is_told_to_fail(const char *name) {
    const Settings &asked = settings();
    if (asked.fail_at == 0 || (!asked.fail_name.empty() && asked.fail_name != name))
        return false;
    return ++counted_calls == asked.fail_at;
}

void log_failure(const char *name) {
    if (settings().fail_log.empty())
        return;
    FILE *log = std::fopen(settings().fail_log.c_str(), "a");
    if (!log || std::fprintf(log, "%s\n", name) < 0 || std::fclose(log) != 0)
        misuse("cannot write %s", settings().fail_log.c_str());
}

// CUDA takes itself down in an exit handler, whatever the program's other threads are doing.
bool start_slowly() {
    starting = true;
    std::atexit([] {
        if (starting)
            misuse("the runtime was taken down while a thread was starting it");
    });
    std::this_thread::sleep_for(std::chrono::milliseconds(settings().start_milliseconds));
    starting = false;
    return true;
}

} // namespace

const Settings &settings() {
    static const Settings *read = new Settings(read_settings());
    return *read;
}

void misuse(const char *format, ...) {
    std::fputs("CUDA stand-in: ", stderr);
    va_list arguments;
    va_start(arguments, format);
    std::vfprintf(stderr, format, arguments);
    va_end(arguments);
    std::fputc('\n', stderr);
    std::abort();
}

uint32_t random_below(size_t limit) {
    static thread_local uint64_t state;
    if (state == 0)
        state = settings().seed + 1;
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return static_cast<uint32_t>((state >> 32) * limit >> 32);
}

cudaError_t set_last_error(cudaError_t error) {
    if (error != cudaSuccess)
        last_error = error;
    return error;
}

bool device_lost() {
    return lost;
}

cudaError_t enter(const char *name, cudaError_t failure) {
    if (settings().driver / 1000 < CUDART_VERSION / 1000)
        return set_last_error(cudaErrorInsufficientDriver);
    if (settings().capabilities.empty())
        return set_last_error(cudaErrorNoDevice);
    if (settings().start_milliseconds > 0) {
        [[maybe_unused]] static const bool once = start_slowly();
    }
    if (is_told_to_fail(name)) {
        log_failure(name);
        if (!settings().fail_sticky)
            return set_last_error(failure);
        lost = true;
    }
    return set_last_error(lost ? cudaErrorLaunchFailure : cudaSuccess);
}

} // namespace standin

cudaError_t cudaGetLastError() {
    cudaError_t error = standin::device_lost() ? cudaErrorLaunchFailure : standin::last_error;
    standin::last_error = cudaSuccess;
    return error;
}

const char *cudaGetErrorName(cudaError_t error) {
#define NAME_CASE(name, number, text)                                                                        \
    case name:                                                                                               \
        return #name;
    switch (error) { STANDIN_ERRORS(NAME_CASE) }
    return "unrecognized error code";
}

const char *cudaGetErrorString(cudaError_t error) {
#define TEXT_CASE(name, number, text)                                                                        \
    case name:                                                                                               \
        return text;
    switch (error) { STANDIN_ERRORS(TEXT_CASE) }
    return "unrecognized error code";
}
