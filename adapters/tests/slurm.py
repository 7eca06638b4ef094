"""A real Slurm cluster of one node, on loopback, with its own configuration, ports and key."""

import getpass
import ipaddress
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from conftest import wait_for

PATH = os.environ["PATH"] + ":/usr/sbin"
CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}({address})
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
TmpFS={folder}
MailProg=/bin/true
ProctrackType=proctrack/pgid
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerType=sched/builtin
SchedulerParameters=sched_interval=1,sched_min_interval=0,batch_sched_delay=0
SlurmdParameters=config_overrides
KillWait=2
MaxArraySize=100
GresTypes=card
NodeName={host} NodeAddr={address} CPUs=16 RealMemory=1000 Gres=card:4
PartitionName=main Nodes=ALL Default=YES
PartitionName=closed Nodes=ALL State=DOWN
"""


def free_ports(address, count):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server((address, 0))) for _ in range(count)]
        return [held.getsockname()[1] for held in sockets]


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        # Nothing of a real cluster's settings, in case the tests run on one.
        foreign = ("SLURM", "SBATCH_", "SQUEUE_", "SCANCEL_", "SINFO_", "SRUN_")
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(foreign)}
        self.environment["SLURM_CONF"] = str(folder / "slurm.conf")

    def __call__(self, *words):
        done = subprocess.run(
            list(map(str, words)), env=self.environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def queue(self):
        return self("squeue", "--noheader", "--array", "--format=%i").split()

    def drain(self):
        wait_for(lambda: not self.queue(), "the jobs to end")

    def clear(self):
        self("scancel", "--user", getpass.getuser())
        self.drain()

    @contextmanager
    def daemon(self, name, *words):
        log = self.folder / f"{name}.log"
        command = [shutil.which(name, path=PATH), *words]
        with log.open("w") as out:
            process = subprocess.Popen(command, env=self.environment, stdout=out, stderr=out)

        def is_alive():
            assert process.poll() is None, log.read_text()
            return True

        try:
            yield is_alive
        finally:
            process.terminate()
            try:
                process.wait(20)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


def listens(address, port):
    with socket.socket() as probe:
        return probe.connect_ex((address, port)) == 0


@contextmanager
def start():
    for name in "munged", "slurmctld", "slurmd", "sbatch":
        if not shutil.which(name, path=PATH):
            pytest.skip("needs Debian's slurmctld, slurmd, slurm-client and munge")
    # The daemons listen on the address of the machine's name, and can be given no other.
    address = socket.gethostbyname(socket.gethostname())
    if not ipaddress.ip_address(address).is_loopback:
        pytest.skip(f"Slurm would listen on {address}, which is not loopback")
    with ExitStack() as stack:
        # A socket's path must be short, and munged wants it open to all.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-", dir="/tmp")))
        folder.chmod(0o755)
        cluster = Cluster(folder)
        ports = free_ports(address, 2)
        host = socket.gethostname().partition(".")[0]
        facts = dict(host=host, address=address, ports=ports, user=getpass.getuser(), folder=folder)
        (folder / "slurm.conf").write_text(CONFIGURATION.format(**facts))
        (folder / "gres.conf").write_text("Name=card Count=4 Flags=CountOnly\n")
        # No cgroup is used. Left to detect their version, slurmd would want them mounted.
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "state").mkdir()
        (folder / "spool").mkdir()
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        munged = stack.enter_context(
            cluster.daemon("munged", "--foreground", f"--socket={folder}/munge.socket", *files)
        )
        wait_for(lambda: munged() and (folder / "munge.socket").exists(), "munged")
        controller = stack.enter_context(cluster.daemon("slurmctld", "-D", "-c"))
        wait_for(lambda: controller() and listens(address, ports[0]), "slurmctld")
        node = stack.enter_context(cluster.daemon("slurmd", "-D", "-c"))
        wait_for(lambda: node() and cluster("sinfo", "-ho%t").strip() == "idle", "slurmd")
        stack.callback(cluster.clear)
        yield cluster
