// A libEGL with two devices, which like NVIDIA's gives exactly the version that it is asked for.
// It declares what it needs itself, so that it builds without headers.
//
// A dispatch stores 42. A shader with `invalid` does not compile. One with `FAIL_<function>_<how>`
// makes that function raise the GL error `how`, reset the GPU if it is `reset`, or `crash`.
//
// NEWEST is its newest OpenGL, such as 45. NOTICE is the attribute by which it gives notice of resets.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <vector>

namespace {

struct Device {
    const char *name, *extensions;
} devices[] = {{"Acme Turbo 4090", ""}, {"Softy", "EGL_MESA_device_software"}};

struct Context {
    Device *device;
    bool is_es, is_core, gives_notice;
    int version;
} *current;

const int ES_API = 0x30A0, NONE = 0x3038, BAD_MATCH = 0x3009, GUILTY = 0x8253, CONTEXT_LOST = 0x507;
int api, gl_error;
bool is_reset, has_told_of_reset, has_failed;
std::string source;
std::vector<char> buffer;

int setting(const char *name, int otherwise) {
    return getenv(name) ? strtol(getenv(name), nullptr, 0) : otherwise;
}

// Whether the call has no effect.
bool fails(const std::string &function) {
    size_t at = source.find("FAIL_" + function + "_");
    if (at == std::string::npos) return is_reset;
    const char *how = &source[at + function.size() + strlen("FAIL__")];
    if (!strncmp(how, "crash", 5)) abort();
    if (!strncmp(how, "reset", 5)) is_reset = true;
    else gl_error = strtol(how, nullptr, 0);
    return true;
}

const char *glGetString(int name) {
    static std::string text;
    std::string number = std::to_string(current->version / 10) + "." + std::to_string(current->version % 10);
    if (name == 0x1F01) return current->device->name;
    if (name == 0x8B8C) text = (current->is_es ? "OpenGL ES GLSL ES " : "") + number + "0";
    else if (name == 0x1F02) text = (current->is_es ? "OpenGL ES " : "") + number + " Mock";
    else text = "";
    return text.c_str();
}

// As in Mesa, there is no error until the status has been asked for.
int glGetError() {
    int error = gl_error;
    gl_error = 0;
    return has_told_of_reset ? CONTEXT_LOST : error;
}

int glGetGraphicsResetStatus() {
    if (!is_reset || !current->gives_notice || has_told_of_reset) return 0;
    has_told_of_reset = true;
    return GUILTY;
}

void glGetIntegerv(int, int *value) { *value = 0; }
void glGetIntegeri_v(int, int, int *value) { *value = 65535; }
int glCreateShader(int) { return !is_reset; }
int glCreateProgram() { return !fails(__func__); }
void glShaderSource(int, int, const char **text, const int *length) { source.assign(*text, *length); }
void glCompileShader(int) { has_failed = fails(__func__) || source.find("invalid") != std::string::npos; }
void glLinkProgram(int) { has_failed = fails(__func__); }
void glDeleteShader(int) { fails(__func__); }
void get_status(int, int name, int *value) { *value = (name == 0x8B81 || name == 0x8B82) && !has_failed; }
void glGenBuffers(int, int *name) { *name = 1; }
void glBufferData(int, intptr_t size, const char *bytes, int) {
    if (!fails(__func__)) buffer.assign(bytes, bytes + size);
}
void *glMapBufferRange(int, intptr_t, intptr_t, int) { return fails(__func__) ? nullptr : buffer.data(); }
void glDispatchCompute(int x, int y, int z) {
    if (std::max({x, y, z}) > 65535) gl_error = 0x501;
    else if (!fails(__func__)) buffer.at(0) = 42;
}

int eglQueryDevicesEXT(int, Device **list, int *count) {
    list[0] = &devices[0], list[1] = &devices[1], *count = 2;
    return true;
}

const char *eglQueryDeviceStringEXT(Device *device, int) { return device->extensions; }
int nothing() { return 0; }

}  // namespace

extern "C" {

void *eglGetProcAddress(const char *name) {
#define ENTRY(function) {#function, (void *)function}
    static const std::map<std::string, void *> functions = {
        ENTRY(glGetString), ENTRY(glGetError), ENTRY(glGetGraphicsResetStatus), ENTRY(glGetIntegerv),
        ENTRY(glGetIntegeri_v), ENTRY(glCreateShader), ENTRY(glCreateProgram), ENTRY(glShaderSource),
        ENTRY(glCompileShader), ENTRY(glLinkProgram), ENTRY(glDeleteShader), ENTRY(glGenBuffers),
        ENTRY(glBufferData), ENTRY(glMapBufferRange), ENTRY(glDispatchCompute), ENTRY(eglQueryDevicesEXT),
        ENTRY(eglQueryDeviceStringEXT), {"glGetShaderiv", (void *)get_status},
        {"glGetProgramiv", (void *)get_status},
    };
    return functions.count(name) ? functions.at(name) : (void *)nothing;
}

Context *eglCreateContext(Device *device, void *, void *, const int *attributes) {
    Context context = {device, api == ES_API, true, false, 0};
    for (const int *it = attributes; *it != NONE; it += 2) {
        if (*it == 0x3098) context.version += 10 * it[1];
        else if (*it == 0x30FB) context.version += it[1];
        else if (*it == 0x30FD && !context.is_es) context.is_core = it[1] == 1;
        else if (*it == setting("NOTICE", 0x31BD)) context.gives_notice = it[1] == 0x31BF;
        else return nullptr;
    }
    int newest = context.is_es ? 32 : context.is_core ? setting("NEWEST", 46) : 43;
    return is_reset || context.version > newest ? nullptr : new Context(context);
}

int eglMakeCurrent(Device *, void *, void *, Context *context) { return current = context, true; }
int eglDestroyContext(Device *, Context *context) { return delete context, true; }
Context *eglGetCurrentContext() { return current; }
Device *eglGetDisplay(void *) { return &devices[0]; }
Device *eglGetPlatformDisplay(int platform, Device *device, void *) { return platform == 0x313F ? device : nullptr; }
int eglInitialize(Device *, int *major, int *minor) { return *major = 1, *minor = 5, true; }
int eglBindAPI(int wanted) { return api = wanted, true; }
int eglGetError() { return BAD_MATCH; }
const char *eglQueryString(Device *display, int name) {
    return name == 0x3055 && !display ? "EGL_EXT_device_base EGL_EXT_platform_device" : "1.5";
}
int eglChooseConfig(Device *device, const int *, void **configs, int, int *count) {
    if (configs) *configs = device;
    return *count = 1, true;
}

#define UNUSED(name) void egl##name() { abort(); }
UNUSED(BindTexImage) UNUSED(ClientWaitSync) UNUSED(CopyBuffers) UNUSED(CreateImage)
UNUSED(CreatePbufferFromClientBuffer) UNUSED(CreatePbufferSurface) UNUSED(CreatePixmapSurface)
UNUSED(CreatePlatformPixmapSurface) UNUSED(CreatePlatformWindowSurface) UNUSED(CreateSync)
UNUSED(CreateWindowSurface) UNUSED(DestroyImage) UNUSED(DestroySurface) UNUSED(DestroySync)
UNUSED(GetConfigAttrib) UNUSED(GetConfigs) UNUSED(GetCurrentDisplay) UNUSED(GetCurrentSurface)
UNUSED(GetSyncAttrib) UNUSED(QueryAPI) UNUSED(QueryContext) UNUSED(QuerySurface) UNUSED(ReleaseTexImage)
UNUSED(ReleaseThread) UNUSED(SurfaceAttrib) UNUSED(SwapBuffers) UNUSED(SwapInterval) UNUSED(Terminate)
UNUSED(WaitClient) UNUSED(WaitGL) UNUSED(WaitNative) UNUSED(WaitSync)
}
