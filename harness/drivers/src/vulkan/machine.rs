//! Runs a program's script. Its buffers and images live in host memory between two runs.

use std::collections::BTreeMap;
use std::rc::Rc;

use ash::prelude::VkResult;
use ash::vk::{self, ImageUsageFlags as Use};
use shakedown_test_files::{
    Canvas, DrawState, Machine, Observed, Pipeline, Scalar, ScalarType, Stage, Stop, Texture,
    TextureTarget, ValueType, run_scene,
};
use shakedown_verdict::Step;

use super::commands::{Run, Work};
use super::errors::AbortOnError;
use super::graphics::FixedState;
use super::images::{Image, Picture};
use super::limits::within;
use super::objects::{Buffer, Objects};
use super::pipeline::Parts;
use super::{Vulkan, VulkanProgram, bad_script, require};
use crate::Fault;
use crate::machine::{load, store};

/// A program on a device that has exactly the features which it needs.
pub struct VulkanMachine<'a> {
    pub(super) program: &'a VulkanProgram<'a>,
    /// Those that last as long as it does.
    pub(super) objects: Objects<'a>,
    observer: &'a mut dyn FnMut(&Step),
    step: Step,
    fault: Option<Fault>,
    pub(super) only_compiles: bool,
    parts: Option<Rc<Parts>>,
    compute: Option<vk::Pipeline>,
    pub(super) graphics: Vec<(FixedState, vk::RenderPass, vk::Pipeline)>,
    pub(super) buffers: BTreeMap<u32, Vec<u8>>,
    /// The device's copy of each buffer that it needs. One that has been made again has a new copy.
    twins: BTreeMap<u32, Buffer>,
    pub(super) pictures: BTreeMap<u32, Picture>,
    pub(super) surfaces: Vec<Picture>,
}

impl Vulkan {
    /// The inner error is a skip. `observer` hears of each step before it begins.
    pub fn machine<'a>(
        &'a self,
        program: &'a VulkanProgram,
        observer: &'a mut dyn FnMut(&Step),
    ) -> Result<Result<VulkanMachine<'a>, Stop>, Fault> {
        let needs = program.all_needs();
        let has_all = needs.iter().try_for_each(|name| require(self.has(name), name));
        if let Err(stop) = has_all.and_then(|()| self.check_limits(program)) {
            return Ok(Err(stop));
        }
        let device = self.device(self.offer.enable(needs.iter().map(String::as_str)));
        Ok(Ok(VulkanMachine {
            program,
            objects: Objects::new(self, device.map_err(|error| fault(error, Fault::Other))?),
            observer,
            step: Step::Vulkan,
            fault: None,
            only_compiles: false,
            parts: None,
            compute: None,
            graphics: Vec::new(),
            buffers: BTreeMap::new(),
            twins: BTreeMap::new(),
            pictures: BTreeMap::new(),
            surfaces: Vec::new(),
        }))
    }
}

/// `otherwise` is for the errors that say nothing of the device's state.
fn fault(error: vk::Result, otherwise: fn(String) -> Fault) -> Fault {
    let kind = match error {
        vk::Result::ERROR_DEVICE_LOST => Fault::Lost,
        vk::Result::ERROR_OUT_OF_HOST_MEMORY
        | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
        | vk::Result::ERROR_OUT_OF_POOL_MEMORY
        | vk::Result::ERROR_FRAGMENTED_POOL
        | vk::Result::ERROR_MEMORY_MAP_FAILED
        | vk::Result::ERROR_TOO_MANY_OBJECTS => Fault::OutOfMemory,
        _ => otherwise,
    };
    kind(format!("VK_{error:?}"))
}

impl<'a> VulkanMachine<'a> {
    /// Makes the compute pipeline, or one for each draw of the script, and runs nothing.
    ///
    /// If the driver's compiler reports an error, this prints it and aborts the process.
    pub fn create_pipelines(&mut self) -> Result<(), Stop> {
        let listener = AbortOnError::new(&self.objects.vulkan.instance);
        let _listener = listener.map_err(|error| self.fail(error, Fault::Other))?;
        self.only_compiles = true;
        if self.program.stage(Stage::Compute).is_some() {
            return self.compute_pipeline().map(drop);
        }
        let test = self.program.test;
        let script = test.script.iter().filter(|step| !step.command.is_probe());
        run_scene(test.scene(), &script.cloned().collect::<Vec<_>>(), self)?;
        match self.graphics[..] {
            [] => Err(Stop::Unsupported("a graphics pipeline that nothing draws with".into())),
            _ => Ok(()),
        }
    }

    /// The error of the API that ended the script, and its step.
    pub fn fault(&self) -> Option<(&Fault, &Step)> {
        self.fault.as_ref().map(|fault| (fault, &self.step))
    }

    fn begin(&mut self, step: Step) {
        (self.observer)(&step);
        self.step = step;
    }

    fn fail(&mut self, error: vk::Result, otherwise: fn(String) -> Fault) -> Stop {
        Stop::Inconclusive(self.fault.insert(fault(error, otherwise)).to_string())
    }

    fn parts(&mut self) -> VkResult<Rc<Parts>> {
        let parts = match self.parts.take() {
            Some(parts) => parts,
            None => Rc::new(self.objects.parts(self.program)?),
        };
        Ok(Rc::clone(self.parts.insert(parts)))
    }

    /// The step in which the driver's compiler runs.
    pub(super) fn compile<T>(
        &mut self,
        make: impl FnOnce(&mut Objects, &Parts) -> VkResult<T>,
    ) -> Result<T, Stop> {
        self.begin(Step::VulkanPipeline);
        let made = self.parts().and_then(|parts| make(&mut self.objects, &parts));
        made.map_err(|error| self.fail(error, Fault::NoPipeline))
    }

    fn compute_pipeline(&mut self) -> Result<vk::Pipeline, Stop> {
        let pipeline = match self.compute {
            Some(pipeline) => pipeline,
            None => self.compile(|objects, parts| objects.compute_pipeline(parts))?,
        };
        Ok(*self.compute.insert(pipeline))
    }

    /// Of a buffer that has been made.
    pub(super) fn twin(&mut self, number: u32) -> VkResult<Buffer> {
        if !self.twins.contains_key(&number) {
            self.twins.insert(number, self.objects.buffer(&self.buffers[&number])?);
        }
        Ok(self.twins[&number])
    }

    /// Runs `pipeline` on the images that have been [gathered](Self::gather), and on `surfaces`,
    /// whose images `work` is given after the others.
    pub(super) fn execute(
        &mut self,
        pipeline: vk::Pipeline,
        uses: &BTreeMap<u32, Use>,
        surfaces: &[(usize, Use)],
        work: impl FnOnce(&mut Objects, &BTreeMap<u32, Image>, &[Image]) -> VkResult<Work>,
    ) -> Result<(), Stop> {
        self.begin(Step::VulkanResources);
        let objects = &mut self.objects.temporary();
        let attempt = || {
            let (mut images, mut texel_buffers) = (BTreeMap::new(), BTreeMap::new());
            for (&unit, &usage) in uses {
                let picture = &self.pictures[&unit];
                if picture.texture.target == TextureTarget::Buffer {
                    texel_buffers.insert(unit, objects.texel_buffer(picture, usage)?);
                } else {
                    images.insert(unit, objects.image(picture, usage)?);
                }
            }
            let attached =
                surfaces.iter().map(|&(it, usage)| objects.image(&self.surfaces[it], usage));
            let attached = attached.collect::<VkResult<Vec<_>>>()?;
            let parts = self.parts()?;
            let run = Run {
                pipeline,
                layout: parts.layout,
                sets: self.describe(objects, &parts, &images, &texel_buffers)?,
                push_constants: self.push_constants(),
                images: images.values().chain(&attached).collect(),
                work: work(objects, &images, &attached)?,
            };
            for (number, twin) in &mut self.twins {
                // SAFETY: it is mapped and of the same size, and the device is idle.
                unsafe { twin.bytes.as_mut() }.copy_from_slice(&self.buffers[number]);
            }
            self.begin(Step::VulkanRun);
            run.submit(objects)?;
            let read = |from: &Buffer, to: &mut Vec<u8>| {
                // SAFETY: each is still mapped, and the device is idle again.
                to.copy_from_slice(unsafe { from.bytes.as_ref() })
            };
            for (number, twin) in &self.twins {
                self.buffers.entry(*number).and_modify(|bytes| read(twin, bytes));
            }
            for (unit, image) in images.iter().filter(|it| it.1.is_written) {
                self.pictures.entry(*unit).and_modify(|it| read(&image.staging, &mut it.bytes));
            }
            for (unit, texels) in &texel_buffers {
                self.pictures.entry(*unit).and_modify(|it| read(&texels.buffer, &mut it.bytes));
            }
            for (&(surface, _), image) in surfaces.iter().zip(&attached) {
                read(&image.staging, &mut self.surfaces[surface].bytes);
            }
            Ok(())
        };
        attempt().map_err(|error| self.fail(error, Fault::Other))
    }

    fn push_constants(&self) -> Vec<u8> {
        let number = self.program.pipeline.push_constants;
        let mut bytes = number.and_then(|it| self.buffers.get(&it)).cloned().unwrap_or_default();
        bytes.resize(self.program.push_constant_size() as usize, 0);
        bytes
    }
}

impl Machine for VulkanMachine<'_> {
    /// The program has the pipeline.
    fn bind(&mut self, _: &Pipeline) -> Result<(), Stop> {
        Ok(())
    }

    fn set_uniform(&mut self, _: &str, _: u32, _: ValueType, _: &[Scalar]) -> Result<(), Stop> {
        Err(bad_script("Vulkan knows no uniform by its name".into()))
    }

    fn create_buffer(&mut self, binding: u32, size: u32) {
        self.twins.remove(&binding);
        self.buffers.insert(binding, vec![0; size as usize]);
    }

    fn write_buffer(&mut self, binding: u32, offset: u32, value: Scalar) {
        store(&mut self.buffers.entry(binding).or_default()[offset as usize..], value);
    }

    fn write_address(
        &mut self,
        binding: u32,
        offset: u32,
        target: u32,
        at: u32,
    ) -> Result<(), Stop> {
        if self.only_compiles {
            return Ok(());
        }
        require(self.objects.device.has_addresses(), "bufferDeviceAddress")?;
        self.begin(Step::VulkanResources);
        let twin = self.twin(target).map_err(|error| self.fail(error, Fault::Other))?;
        // SAFETY: the device has addresses, and the buffer is its own.
        let address = unsafe { self.objects.device.address_of(twin.handle) };
        self.write_buffer(binding, offset, Scalar::Uint64(address.wrapping_add(at.into())));
        Ok(())
    }

    fn read_buffer(&self, binding: u32, offset: u32, kind: ScalarType) -> Observed {
        load(&self.buffers[&binding][offset as usize..], kind)
    }

    fn set_image(
        &mut self,
        unit: u32,
        texture: &Texture,
        texels: &mut dyn Iterator<Item = [Scalar; 4]>,
    ) -> Result<(), Stop> {
        self.pictures.insert(unit, Picture::filled(texture, texels)?);
        Ok(())
    }

    fn read_texel(&self, unit: u32, position: [u32; 3]) -> [Observed; 4] {
        let picture = &self.pictures[&unit];
        picture.decode(picture.row(position, 1).next().unwrap_or_default())
    }

    fn dispatch(&mut self, groups: [u32; 3], state: &DrawState) -> Result<(), Stop> {
        if self.program.stage(Stage::Compute).is_none() {
            return Err(bad_script("there is no compute shader".into()));
        }
        let most = self.objects.vulkan.properties.limits.max_compute_work_group_count;
        require(within(groups, most), "so many work groups")?;
        let uses = self.gather(state, [1; 2])?;
        let pipeline = self.compute_pipeline()?;
        self.execute(pipeline, &uses, &[], |_, _, _| Ok(Work::Dispatch(groups)))
    }

    fn canvas(&mut self) -> Result<&mut dyn Canvas, Stop> {
        Ok(self)
    }
}
