//! A child process with all that it starts, which end together.

use std::io::{self, BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use rustix::process::{Pid, Signal, kill_process_group};
use serde::de::DeserializeOwned;

/// A running process group, which ends when this is dropped.
pub struct ProcessGroup {
    leader: Child,
    status: Option<ExitStatus>,
}

impl ProcessGroup {
    /// In a group of its own, a child does not get Ctrl-C, which would look like a crash.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        Ok(Self { leader: command.process_group(0).spawn()?, status: None })
    }

    /// Starts a child that reads lines and answers with lines of JSON, until it dies.
    pub fn converse<T: DeserializeOwned + Send + 'static>(
        command: &mut Command,
    ) -> io::Result<(Self, ChildStdin, Receiver<T>)> {
        let mut group = Self::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
        let input = group.leader.stdin.take().expect("standard input is piped");
        let output = BufReader::new(group.leader.stdout.take().expect("standard output is piped"));
        let (sender, answers) = mpsc::channel();
        thread::spawn(move || {
            // Other lines are somebody's debugging output.
            let lines = output.split(b'\n').map_while(Result::ok);
            let mut answers = lines.filter_map(|line| serde_json::from_slice(&line).ok());
            answers.try_for_each(|answer| sender.send(answer).ok())
        });
        Ok((group, input, answers))
    }

    /// The number of the child, and of its group.
    pub fn id(&self) -> Pid {
        Pid::from_child(&self.leader)
    }

    /// Ends all that is left of the group, and tells how the child ended.
    pub fn end(&mut self) -> io::Result<ExitStatus> {
        if let Some(status) = self.status {
            return Ok(status);
        }
        // Until the child is waited for, no other group can have its number. It may be empty.
        let _ = kill_process_group(self.id(), Signal::KILL);
        Ok(*self.status.insert(self.leader.wait()?))
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // Nothing more can be done about a child that cannot be waited for.
        let _ = self.end();
    }
}
