//! The job-array script, on a Slurm of one node that listens on the loopback interface.

use std::fs::{self, File};
use std::net::{TcpListener, ToSocketAddrs};
use std::process::{Child, Command};
use std::thread;
use std::time::Duration;

use crate::{Folder, Ran};

/// It is ended when the test is, however that ends.
struct Daemon(Child);

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn answer_of(program: &str, option: &str) -> String {
    Ran::from(Command::new(program).arg(option).output().unwrap()).stdout.trim().to_owned()
}

fn configuration(folder: &Folder) -> String {
    // The daemons bind to the address of the host's name, and will run anybody's job.
    let mut addresses = (answer_of("uname", "-n"), 0).to_socket_addrs().unwrap();
    let address = addresses.find(|address| address.is_ipv4()).unwrap().ip();
    assert!(address.is_loopback(), "the host's name must stand for a loopback address");
    let home = folder.path().display();
    let listeners = [(); 2].map(|()| TcpListener::bind((address, 0)).unwrap());
    let [controller, node] = listeners.map(|it| it.local_addr().unwrap().port());
    let user = answer_of("id", "-un");
    format!(
        "ClusterName=test\nSlurmctldHost=localhost({address})\n\
         CommunicationParameters=NoCtldInAddrAny,NoInAddrAny\n\
         SlurmctldPort={controller}\nSlurmdPort={node}\nSlurmUser={user}\nSlurmdUser={user}\n\
         AuthType=auth/none\nCredType=cred/none\nProctrackType=proctrack/pgid\n\
         TaskPlugin=task/none\nSelectType=select/cons_tres\nSlurmdParameters=config_overrides\n\
         StateSaveLocation={home}/state\nSlurmdSpoolDir={home}/spool\n\
         SlurmctldPidFile={home}/slurmctld.pid\nSlurmdPidFile={home}/slurmd.pid\n\
         NodeName=localhost NodeAddr={address} CPUs=2\n\
         PartitionName=all Nodes=localhost Default=YES\n"
    )
}

#[test]
#[ignore = "needs Slurm"]
fn a_job_array_runs_each_seed_once_even_if_a_task_is_submitted_again() {
    let folder = Folder::with(&[("state/empty", ""), ("spool/empty", "")]);
    let settings = folder.path().join("slurm.conf");
    fs::write(&settings, configuration(&folder)).unwrap();
    let slurm = |words: &str| {
        let mut words = words.split(' ');
        let mut command = Command::new(words.next().unwrap());
        command.args(words).current_dir(folder.path()).env("SLURM_CONF", &settings);
        command.env("SHAKEDOWN", env!("CARGO_BIN_EXE_shakedown"));
        command
    };
    let log = File::create(folder.path().join("log")).unwrap();
    let _daemons = ["/usr/sbin/slurmctld -D", "/usr/sbin/slurmd -D -N localhost"].map(|words| {
        Daemon(slurm(words).stderr(log.try_clone().unwrap()).spawn().expect("it needs Slurm"))
    });
    let is_idle = || {
        thread::sleep(Duration::from_secs(1));
        slurm("sinfo --noheader --format=%t").output().unwrap().stdout == b"idle\n"
    };
    assert!((0..60).any(|_| is_idle()), "the node did not come up: {}", folder.read("log"));

    for tasks in ["1-3", "2"] {
        let mut submit = slurm(&format!("sbatch --wait --array={tasks}"));
        submit.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/slurm/fuzz.sbatch"));
        submit.args(["3", "the campaign", "--count", "10", "--profile", "cfg"]);
        Ran::from(submit.output().unwrap()).exits(0);
    }
    let mut report = folder.command("report --json");
    report.args((1..=3).map(|shard| format!("the campaign/shard-{shard}")));
    assert_eq!(Ran::from(report.output().unwrap()).exits(0).json_lines()[0]["programs"], 10);
}
