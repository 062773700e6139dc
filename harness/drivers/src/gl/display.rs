//! EGL's devices, and the newest context that each gives.

use std::ffi::{CStr, c_char, c_void};
use std::rc::Rc;

use anyhow::{Context, Result, anyhow, bail};
use khronos_egl as egl;

use super::{Api, Gl};
use crate::choice::{self, Name};

type Egl = egl::DynamicInstance<egl::EGL1_5>;
type EglDevice = *mut c_void;

const PLATFORM_DEVICE: egl::Enum = 0x313F;
const PLATFORM_SURFACELESS: egl::Enum = 0x31DD;
/// The spelling of `EGL_EXT_create_context_robustness`, which some drivers need for OpenGL ES.
const RESET_NOTIFICATION_STRATEGY_EXT: egl::Int = 0x3138;
const MAX_DEVICES: usize = 64;

/// Newest first, since a driver may give exactly the version that it is asked for.
const VERSIONS_WITH_PROFILES: [[egl::Int; 2]; 9] =
    [[4, 6], [4, 5], [4, 4], [4, 3], [4, 2], [4, 1], [4, 0], [3, 3], [3, 2]];
const VERSIONS_BEFORE_PROFILES: [[egl::Int; 2]; 3] = [[3, 0], [2, 1], [2, 0]];
const ES_VERSIONS: [[egl::Int; 2]; 3] = [[3, 2], [3, 1], [3, 0]];

/// One device of EGL, on which contexts can be opened.
#[derive(Clone)]
pub struct Display {
    pub(super) egl: Rc<Egl>,
    handle: egl::Display,
    /// Known only of a device that was chosen.
    is_mesa_software: bool,
}

impl Display {
    /// The device that `choice` names, or else the default one. Devices go by the renderer of their
    /// context for `api`, so this thread must have no context yet.
    pub fn open(api: Api, choice: Option<&str>) -> Result<Self> {
        let egl = load()?;
        let Some(choice) = choice else {
            return Self::by_default(&egl).context("EGL has no display that works");
        };
        Self::on(&egl, *choice::choose(&devices(&egl), choice, |&it| name(&egl, it, api))?)
    }

    /// A line for each device. This thread must have no context.
    pub fn list(api: Api) -> Vec<String> {
        let Ok(egl) = load() else { return Vec::new() };
        choice::list(devices(&egl).into_iter().map(|device| name(&egl, device, api)))
    }

    /// Whether it was chosen, and is the device that `LIBGL_ALWAYS_SOFTWARE` gives other programs.
    pub fn is_mesa_software(&self) -> bool {
        self.is_mesa_software
    }

    /// Mesa's surfaceless platform and the default display both heed the drivers' own variables.
    fn by_default(egl: &Rc<Egl>) -> Option<Self> {
        // SAFETY: the surfaceless platform takes the default display and no attributes.
        let surfaceless = unsafe {
            egl.get_platform_display(
                PLATFORM_SURFACELESS,
                egl::DEFAULT_DISPLAY,
                &[egl::ATTRIB_NONE],
            )
        };
        let start = |handle| Self::start(egl, handle).ok();
        // SAFETY: the default display is always a valid argument.
        let default = || unsafe { egl.get_display(egl::DEFAULT_DISPLAY) }.and_then(start);
        let any = || devices(egl).into_iter().find_map(|device| Self::on(egl, device).ok());
        surfaceless.ok().and_then(start).or_else(default).or_else(any)
    }

    fn on(egl: &Rc<Egl>, device: EglDevice) -> Result<Self> {
        // SAFETY: this platform takes a device that EGL has listed, and needs no attributes.
        let handle =
            unsafe { egl.get_platform_display(PLATFORM_DEVICE, device, &[egl::ATTRIB_NONE]) };
        let display = handle.and_then(|handle| Self::start(egl, handle));
        let display = display.map_err(|error| anyhow!("EGL cannot open the device: {error:?}"))?;
        Ok(Self { is_mesa_software: is_mesa_software(egl, device), ..display })
    }

    fn start(egl: &Rc<Egl>, handle: egl::Display) -> Result<Self, egl::Error> {
        egl.initialize(handle)?;
        Ok(Self { egl: Rc::clone(egl), handle, is_mesa_software: false })
    }

    /// Makes the newest context current, with notice of resets if the driver can give it.
    pub(super) fn enter(&self, api: Api) -> Result<egl::Context> {
        let Self { egl, handle, .. } = self;
        if egl.get_current_context().is_some() {
            bail!("this thread already has a context");
        }
        let (egl_api, renderable) = match api {
            Api::Core | Api::Compatibility => (egl::OPENGL_API, egl::OPENGL_BIT),
            Api::Es => (egl::OPENGL_ES_API, egl::OPENGL_ES3_BIT),
        };
        let failed = |error| anyhow!("EGL gives no context: {error}");
        egl.bind_api(egl_api).map_err(failed)?;
        let wanted =
            [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, renderable, egl::NONE];
        let config = egl.choose_first_config(*handle, &wanted).map_err(failed)?;
        let config = config.context("EGL has no configuration for this API")?;
        let mut context = Err(egl::Error::BadMatch);
        for attributes in requests(api) {
            context = context.or_else(|_| egl.create_context(*handle, config, None, &attributes));
        }
        let context = context.map_err(failed)?;
        let entered = egl.make_current(*handle, None, None, Some(context));
        entered.map(|()| context).inspect_err(|_| self.leave(context)).map_err(failed)
    }

    pub(super) fn leave(&self, context: egl::Context) {
        // Nothing can be done about a failure.
        let _ = self.egl.make_current(self.handle, None, None, None);
        let _ = self.egl.destroy_context(self.handle, context);
    }
}

fn load() -> Result<Rc<Egl>> {
    // SAFETY: the system's libEGL has the interface that the crate declares for it.
    let egl = unsafe { Egl::load_required() };
    egl.map(Rc::new).map_err(|error| anyhow!("cannot load EGL 1.5: {error}"))
}

/// The attributes of each context to ask for, the best first. None asks for robust access, which
/// would change the code that the driver compiles.
fn requests(api: Api) -> Vec<Vec<egl::Int>> {
    let version = |[major, minor]: [egl::Int; 2]| {
        vec![egl::CONTEXT_MAJOR_VERSION, major, egl::CONTEXT_MINOR_VERSION, minor]
    };
    let in_profile = |bit| {
        let profile = [egl::CONTEXT_OPENGL_PROFILE_MASK, bit];
        VERSIONS_WITH_PROFILES.map(|it| [&version(it)[..], &profile].concat()).to_vec()
    };
    let versions = match api {
        Api::Core => in_profile(egl::CONTEXT_OPENGL_CORE_PROFILE_BIT),
        Api::Compatibility => {
            let older = VERSIONS_BEFORE_PROFILES.map(version).to_vec();
            [in_profile(egl::CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT), older].concat()
        }
        Api::Es => ES_VERSIONS.map(version).to_vec(),
    };
    let endings: [&[egl::Int]; 3] = [
        &[egl::CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, egl::LOSE_CONTEXT_ON_RESET, egl::NONE],
        &[RESET_NOTIFICATION_STRATEGY_EXT, egl::LOSE_CONTEXT_ON_RESET, egl::NONE],
        &[egl::NONE],
    ];
    versions.iter().flat_map(|start| endings.map(|ending| [start, ending].concat())).collect()
}

fn has_word(list: &CStr, word: &str) -> bool {
    list.to_string_lossy().split(' ').any(|it| it == word)
}

/// Empty if EGL cannot list them.
fn devices(egl: &Egl) -> Vec<EglDevice> {
    type Query = unsafe extern "system" fn(egl::Int, *mut EglDevice, &mut egl::Int) -> egl::Boolean;
    let extensions = egl.query_string(None, egl::EXTENSIONS).unwrap_or_default();
    let query = egl.get_proc_address("eglQueryDevicesEXT");
    let Some(query) = query.filter(|_| has_word(extensions, "EGL_EXT_platform_device")) else {
        return Vec::new();
    };
    let (mut devices, mut count) = (vec![std::ptr::null_mut(); MAX_DEVICES], 0);
    // SAFETY: this is the function's type, and `devices` has the room that is passed.
    let answer = unsafe {
        let query = std::mem::transmute::<extern "system" fn(), Query>(query);
        query(MAX_DEVICES as egl::Int, devices.as_mut_ptr(), &mut count)
    };
    devices.truncate(if answer == egl::TRUE { count as usize } else { 0 });
    devices
}

fn is_mesa_software(egl: &Egl, device: EglDevice) -> bool {
    type Query = unsafe extern "system" fn(EglDevice, egl::Int) -> *const c_char;
    let Some(query) = egl.get_proc_address("eglQueryDeviceStringEXT") else { return false };
    // SAFETY: this is the function's type, EGL has listed the device, and an answer that is not
    // null is a static string.
    unsafe {
        let list =
            std::mem::transmute::<extern "system" fn(), Query>(query)(device, egl::EXTENSIONS);
        !list.is_null() && has_word(CStr::from_ptr(list), "EGL_MESA_device_software")
    }
}

/// Few drivers name a device before it has a context.
fn name(egl: &Rc<Egl>, device: EglDevice, api: Api) -> Name {
    Ok(Gl::open(&Display::on(egl, device)?, api)?.renderer().to_owned())
}
