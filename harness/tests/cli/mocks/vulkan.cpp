// A Vulkan loader with two devices. It declares what it needs itself, so that it builds without headers.
//
// A dispatch stores 42. A module with the name `FAIL_<function>_<how>` makes that function return the
// error minus `how`, or `crash`. A device that is lost stays so. With `report`, the function succeeds, but
// tells the debug callback of an error. The variable `REPORT` has every pipeline report its text, as from
// `REPORTER`. With `IDLE`, a dispatch does nothing.

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

namespace {

const char *const NAMES[] = {"Acme Turbo 4090", "Softy"};
const int DEVICE_LOST = -4;
bool is_lost;
std::string module;
// All buffers share it.
char memory[1 << 24];

using Callback = uint32_t (*)(uint32_t, int, uint64_t, size_t, int, const char *, const char *, void *);
Callback callback;

void report(const char *message) {
    const char *source = getenv("REPORTER");
    if (callback && message) callback(8, 0, 0, 0, 0, source ? source : "mock", message, nullptr);
}

int result_of(const std::string &function) {
    if (is_lost) return DEVICE_LOST;
    size_t at = module.find("FAIL_" + function + "_");
    if (at == std::string::npos) return 0;
    const char *how = &module[at + function.size() + strlen("FAIL__")];
    if (!strncmp(how, "crash", 5)) abort();
    if (!strncmp(how, "report", 6)) report(("Bad operand\nin " + std::string(how)).c_str());
    is_lost = -atoi(how) == DEVICE_LOST;
    return -atoi(how);
}

struct Properties {
    uint32_t version, driver, vendor, device, type;
    char name[256], cache[16];
    uint64_t limits[63];
};

struct ModuleInfo {
    uint64_t type, next, flags, size;
    const char *code;
};

struct CallbackInfo {
    uint64_t type, next, flags;
    Callback callback;
};

int vkEnumerateInstanceExtensionProperties(void *, uint32_t *count, char *name) {
    if (name) strcpy(name, "VK_EXT_debug_report");
    return *count = 1, 0;
}

int vkCreateDebugReportCallbackEXT(void *, CallbackInfo *info, void *, void **made) {
    callback = info->callback;
    return *made = memory, 0;
}

void vkDestroyDebugReportCallbackEXT() { callback = nullptr; }

int vkEnumeratePhysicalDevices(void *, uint32_t *count, const char **devices) {
    if (devices) memcpy(devices, NAMES, sizeof NAMES);
    return *count = 2, 0;
}

void vkGetPhysicalDeviceProperties(const char *device, Properties *properties) {
    *properties = {1 << 22 | 1 << 12};
    strcpy(properties->name, device);
    memset(properties->limits, 0x7f, sizeof properties->limits);
}

void vkGetPhysicalDeviceQueueFamilyProperties(void *, uint32_t *count, uint32_t *families) {
    const uint32_t compute[6] = {2, 1};
    if (families) memcpy(families, compute, sizeof compute);
    *count = 1;
}

void vkGetPhysicalDeviceFeatures(void *, uint32_t *features) { memset(features, 0, 55 * 4); }
// One type, with every property.
void vkGetPhysicalDeviceMemoryProperties(void *, uint32_t *words) { words[0] = 1, words[1] = ~0u; }
void vkGetBufferMemoryRequirements(void *, void *, uint64_t *needs) { needs[0] = needs[1] = 4, needs[2] = 1; }
void vkGetDeviceQueue(void *, int, int, void **queue) { *queue = memory; }
int vkCreateInstance(void *, void *, void **made) { return *made = memory, 0; }
int create(void *, void *, void *, void **made) { return *made = memory, 0; }
int allocate(void *, void *, void **made) { return *made = memory, 0; }

int vkCreateShaderModule(void *, ModuleInfo *info, void *, void **made) {
    module.assign(info->code, info->size);
    return *made = memory, 0;
}

int vkCreateComputePipelines(void *, void *, int, void *, void *, void **made) {
    report(getenv("REPORT"));
    return *made = memory, result_of(__func__);
}

int vkAllocateMemory(void *, void *, void *, void **made) { return *made = memory, result_of(__func__); }
int vkMapMemory(void *, void *, uint64_t, uint64_t, int, void **at) { return *at = memory, result_of(__func__); }
int vkQueueSubmit() { return result_of(__func__); }
int vkQueueWaitIdle() { return memory[0] = getenv("IDLE") ? 0 : 42, result_of(__func__); }
int succeed() { return 0; }

}  // namespace

extern "C" void *vkGetInstanceProcAddr(void *, const char *name) {
#define ENTRY(function) {#function, (void *)function}
    static const std::map<std::string, void *> functions = {
        ENTRY(vkEnumeratePhysicalDevices), ENTRY(vkGetPhysicalDeviceProperties),
        ENTRY(vkGetPhysicalDeviceQueueFamilyProperties), ENTRY(vkGetPhysicalDeviceFeatures),
        ENTRY(vkGetPhysicalDeviceMemoryProperties), ENTRY(vkGetBufferMemoryRequirements),
        ENTRY(vkGetDeviceQueue), ENTRY(vkCreateInstance), ENTRY(vkCreateShaderModule),
        ENTRY(vkCreateComputePipelines), ENTRY(vkAllocateMemory), ENTRY(vkMapMemory), ENTRY(vkQueueSubmit),
        ENTRY(vkEnumerateInstanceExtensionProperties), ENTRY(vkCreateDebugReportCallbackEXT),
        ENTRY(vkDestroyDebugReportCallbackEXT),
        ENTRY(vkQueueWaitIdle), {"vkGetDeviceProcAddr", (void *)vkGetInstanceProcAddr},
    };
    if (functions.count(name)) return functions.at(name);
    if (!strncmp(name, "vkCreate", 8)) return (void *)create;
    return strncmp(name, "vkAllocate", 10) ? (void *)succeed : (void *)allocate;
}
