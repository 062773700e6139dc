//! The worker's side: takes requests from standard input, and replies on standard output.

use std::fs::File;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::os::fd::AsFd;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Mutex, PoisonError};
use std::{io, process, thread};

use anyhow::{Context, Result};
use rustix::process::{Signal, getpid, kill_process_group};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{StepFile, lines};

const MEMORY_LIMIT: u64 = 4 << 30;

/// Makes a runaway allocation end this process, and not the machine.
#[derive(Clone, Copy)]
pub enum MemoryLimit {
    AddressSpace,
    /// For drivers, which reserve far more address space than they use.
    Writable,
}

impl MemoryLimit {
    pub fn apply(self) {
        let resource = match self {
            Self::AddressSpace => rlimit::Resource::AS,
            Self::Writable => rlimit::Resource::DATA,
        };
        // Best effort: a stricter limit may be in force, and not every system has this one.
        let _ = resource.set(MEMORY_LIMIT, MEMORY_LIMIT);
    }
}

/// The process that has this one as its [`Worker`](crate::Worker).
pub struct Parent<Reply> {
    /// What was standard output.
    replies: Mutex<File>,
    reply_type: PhantomData<fn(&Reply)>,
    step_file: Option<StepFile>,
}

impl<Reply: Serialize> Parent<Reply> {
    /// Ends the process if nobody listens any more.
    pub fn send(&self, reply: &Reply) {
        let mut replies = self.replies.lock().unwrap_or_else(PoisonError::into_inner);
        if lines::send(&mut *replies, reply).is_err() {
            process::exit(1);
        }
    }

    pub fn step_file(&self) -> Option<&StepFile> {
        self.step_file.as_ref()
    }
}

/// Has `work` answer requests, on a thread with so large a stack, until standard input ends. The
/// process should then exit, even if it is still at work: its parent has gone. A panic that `work`
/// does not catch ends the process, and whatever it prints goes to standard error.
pub fn serve<Request: DeserializeOwned + Send + 'static, Reply: 'static>(
    stack_size: usize,
    work: impl FnOnce(Receiver<Request>, &'static Parent<Reply>) + Send + 'static,
) -> Result<()> {
    let replies = Mutex::new(io::stdout().as_fd().try_clone_to_owned()?.into());
    rustix::stdio::dup2_stdout(io::stderr())?;
    let parent = Parent { replies, reply_type: PhantomData, step_file: StepFile::from_parent() };
    let parent = &*Box::leak(Box::new(parent));
    let (sender, requests) = mpsc::channel();
    // If `work` saw its requests end, it might send a last reply that nobody has asked for.
    let sender = ManuallyDrop::new(sender);
    thread::Builder::new().name("case".into()).stack_size(stack_size).spawn(move || {
        if catch_unwind(AssertUnwindSafe(|| work(requests, parent))).is_err() {
            process::exit(1);
        }
    })?;
    for line in io::stdin().lines() {
        let request = serde_json::from_str(&line?).context("this is not a request")?;
        sender.send(request).ok().context("the thread that answers has ended")?;
    }
    // No parent is left to end a tool that hangs. This fails unless a parent made it a group.
    let _ = kill_process_group(getpid(), Signal::KILL);
    Ok(())
}
