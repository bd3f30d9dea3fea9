/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * Declares every event and every field, in one table each. The enumerators, the
 * text and JSON forms of a record, the edges of the graph and docs/events.md
 * are all derived from these rows.
 *
 * Both tables are append-only: a number never changes its meaning, and a reader
 * skips the numbers that it does not know.
 */
#ifndef _UAPI_PROVCAP_EVENTS_H
#define _UAPI_PROVCAP_EVENTS_H

/* Losses are counted by class. Only FILE, NETWORK and IPC can be sampled. */
enum provcap_class {
	PROVCAP_CLASS_SENSOR = 0,
	PROVCAP_CLASS_PROCESS = 1,
	PROVCAP_CLASS_FILE = 2,
	PROVCAP_CLASS_NETWORK = 3,
	PROVCAP_CLASS_IPC = 4,
	PROVCAP_CLASS_CREDENTIAL = 5,
	PROVCAP_CLASS_KERNEL = 6,
	PROVCAP_CLASS_MODULE = 7,
	PROVCAP_CLASS_ENCLAVE = 8,
};

/*
 * The kind of edge that a record adds to the graph. Below, "the object" is the
 * record's first field of type PROVCAP_VALUE_NODE.
 */
enum provcap_edge {
	/* None: the record only says that something happened. */
	PROVCAP_EDGE_NONE = 0,
	/* Data may have moved from each node field to the process. */
	PROVCAP_EDGE_IN = 1,
	/* Data may have moved from the process to the object. */
	PROVCAP_EDGE_OUT = 2,
	/* The process affected the object, but no data moved. */
	PROVCAP_EDGE_MARK = 3,
	/*
	 * From now on data may move from the object to the process without
	 * further records, as it does through a memory mapping. It may also
	 * move the other way if the record has PROVCAP_RECORD_TWO_WAY.
	 */
	PROVCAP_EDGE_LASTING = 4,
	/* The lasting edge between the process and the object has ended. */
	PROVCAP_EDGE_ENDS = 5,
	/*
	 * Data moved directly from the source field to the object, without
	 * passing through the process.
	 */
	PROVCAP_EDGE_COPY = 6,
};

enum provcap_value {
	PROVCAP_VALUE_NODE = 1, /* struct provcap_node */
	PROVCAP_VALUE_TEXT = 2, /* any bytes, with no terminator */
	/* texts, each ended by NUL unless it was truncated */
	PROVCAP_VALUE_LIST = 3,
	PROVCAP_VALUE_NUMBER = 4, /* __s64 */
	PROVCAP_VALUE_ADDRESS = 5, /* struct provcap_address */
	PROVCAP_VALUE_OCTAL = 6, /* __u64, shown as text */
	PROVCAP_VALUE_HEX = 7, /* __u64, shown as text */
	PROVCAP_VALUE_FLAG = 8, /* __u64, 0 or 1 */
	PROVCAP_VALUE_BYTES = 9, /* not shown */
};

/* clang-format off */

/* X(number, identifier, name, class, edge, meaning) */
#define PROVCAP_EVENTS(X) \
	X(1, SENSOR_LOST, "sensor.lost", SENSOR, NONE, \
	  "The `count` records from `seq` on are missing.") \
	X(2, PROCESS_PRESENT, "process.present", PROCESS, IN, \
	  "The process was already running when recording started.") \
	X(3, PROCESS_FORK, "process.fork", PROCESS, OUT, \
	  "The process made a child process.") \
	X(4, PROCESS_EXEC, "process.exec", PROCESS, IN, \
	  "The process began to run a program, and is a new node.") \
	X(5, PROCESS_EXIT, "process.exit", PROCESS, NONE, \
	  "The last thread of the process ended.") \
	X(6, FILE_OPEN, "file.open", FILE, NONE, \
	  "The process was allowed to open an existing file.") \
	X(7, FILE_CREATE, "file.create", FILE, OUT, \
	  "The process created a file and opened it.") \
	X(8, FILE_READ, "file.read", FILE, IN, \
	  "The process read a file.") \
	X(9, FILE_WRITE, "file.write", FILE, OUT, \
	  "The process wrote to a file.") \
	X(10, FILE_RENAME, "file.rename", FILE, OUT, \
	  "The process moved a file from `file.old_path` to `file.path`.") \
	X(11, FILE_UNLINK, "file.unlink", FILE, MARK, \
	  "The process removed one name of a file.") \
	X(12, PIPE_READ, "pipe.read", IPC, IN, \
	  "The process read a pipe or FIFO.") \
	X(13, PIPE_WRITE, "pipe.write", IPC, OUT, \
	  "The process wrote to a pipe or FIFO.") \
	X(14, SOCKET_CONNECT, "socket.connect", NETWORK, OUT, \
	  "A connection that the process asked for was established.") \
	X(15, SOCKET_ACCEPT, "socket.accept", NETWORK, IN, \
	  "The process accepted a connection.") \
	X(16, SOCKET_SEND, "socket.send", NETWORK, OUT, \
	  "The process sent on a socket.") \
	X(17, SOCKET_RECEIVE, "socket.receive", NETWORK, IN, \
	  "The process received from a socket.") \
	X(18, FILE_MAP, "file.map", FILE, LASTING, \
	  "The process mapped a file or shared memory.") \
	X(19, FILE_UNMAP, "file.unmap", FILE, ENDS, \
	  "The process removed its last shared mapping of a file.") \
	X(20, FILE_TRUNCATE, "file.truncate", FILE, OUT, \
	  "The process set the size of a file.") \
	X(21, FILE_COPY_UP, "file.copy_up", FILE, COPY, \
	  "An overlay copied `source` to its upper layer, to be changed.") \
	X(22, FILE_MKDIR, "file.mkdir", FILE, OUT, \
	  "The process made a directory.") \
	X(23, FILE_RMDIR, "file.rmdir", FILE, MARK, \
	  "The process removed a directory.") \
	X(24, FILE_MKNOD, "file.mknod", FILE, OUT, \
	  "The process made a device, FIFO, socket file or empty file.") \
	X(25, FILE_LINK, "file.link", FILE, OUT, \
	  "The process gave a file one more name.") \
	X(26, FILE_SYMLINK, "file.symlink", FILE, OUT, \
	  "The process made a symbolic link.") \
	X(27, FILE_CHMOD, "file.chmod", FILE, MARK, \
	  "The process changed the mode of a file.") \
	X(28, FILE_CHOWN, "file.chown", FILE, MARK, \
	  "The process changed the owner of a file.") \
	X(29, FILE_SETXATTR, "file.setxattr", FILE, OUT, \
	  "The process set an extended attribute.") \
	X(30, FILE_GETXATTR, "file.getxattr", FILE, IN, \
	  "The process read a `user` or `trusted` extended attribute.") \
	X(31, FILE_OPEN_BY_HANDLE, "file.open_by_handle", KERNEL, NONE, \
	  "The process opened a file by its handle, and not by a path.") \
	X(32, FILE_HASH, "file.hash", PROCESS, NONE, \
	  "The recorder hashed a version of a program that the process ran.") \
	X(33, TERMINAL_CREATE, "terminal.create", IPC, NONE, \
	  "The process made a pseudo-terminal: `file` is its input.") \
	X(34, TERMINAL_READ, "terminal.read", IPC, IN, \
	  "The process read the input or the output of a terminal.") \
	X(35, TERMINAL_WRITE, "terminal.write", IPC, OUT, \
	  "The process wrote to the input or the output of a terminal.") \
	X(36, QUEUE_SEND, "queue.send", IPC, OUT, \
	  "The process sent to a SysV or POSIX message queue.") \
	X(37, QUEUE_RECEIVE, "queue.receive", IPC, IN, \
	  "The process received from a message queue.") \
	X(38, SOCKET_CREATE, "socket.create", NETWORK, NONE, \
	  "The process made a socket.") \
	X(39, SOCKET_BIND, "socket.bind", NETWORK, NONE, \
	  "The process bound an IP, unix or vsock socket.") \
	X(40, SOCKET_LISTEN, "socket.listen", NETWORK, NONE, \
	  "The process began to listen on an IP, unix or vsock socket.") \
	X(41, SOCKET_PRESENT, "socket.present", NETWORK, NONE, \
	  "The process already had this socket when recording started.") \
	X(42, DESCRIPTOR_DUP, "descriptor.dup", IPC, NONE, \
	  "The process put a socket or pipe on a standard descriptor.") \
	X(43, DESCRIPTOR_RECEIVE, "descriptor.receive", IPC, NONE, \
	  "The process was passed a descriptor.") \
	X(44, MEMORY_READ, "memory.read", PROCESS, IN, \
	  "The process read the memory or environment of `target`.") \
	X(45, MEMORY_WRITE, "memory.write", PROCESS, OUT, \
	  "The process wrote to the memory of `target`.") \
	X(46, MEMORY_EXECUTABLE, "memory.executable", PROCESS, NONE, \
	  "The process made memory executable, other than by mapping a named file read-only.") \
	X(47, MEMORY_USERFAULTFD, "memory.userfaultfd", KERNEL, NONE, \
	  "The process made a userfaultfd.") \
	X(48, PROCESS_TRACE, "process.trace", PROCESS, LASTING, \
	  "The process became the tracer of a thread of `target`.") \
	X(49, PROCESS_UNTRACE, "process.untrace", PROCESS, ENDS, \
	  "The process stopped tracing a thread of `target`.") \
	X(50, PROCESS_SIGNAL, "process.signal", PROCESS, MARK, \
	  "The process was allowed to signal another.") \
	X(51, PROCESS_SETNS, "process.setns", PROCESS, NONE, \
	  "The process entered the namespaces in `new`.") \
	X(52, PROCESS_UNSHARE, "process.unshare", PROCESS, NONE, \
	  "The process unshared what `flags` names, and has the namespaces in `new`.") \
	X(53, PROCESS_CHROOT, "process.chroot", PROCESS, NONE, \
	  "The process changed its root directory.") \
	X(54, CREDENTIAL_CHANGE, "credential.change", CREDENTIAL, NONE, \
	  "The ids or capabilities of the process became those in `new`.") \
	X(55, CAPABILITY_USE, "capability.use", CREDENTIAL, NONE, \
	  "The process was granted a capability. Repeats are left out for a while.") \
	X(56, FILESYSTEM_MOUNT, "filesystem.mount", KERNEL, NONE, \
	  "The process attached, moved or changed a mount at `file.path`.") \
	X(57, FILESYSTEM_UMOUNT, "filesystem.umount", KERNEL, NONE, \
	  "The process removed a mount.") \
	X(58, FILESYSTEM_PIVOT_ROOT, "filesystem.pivot_root", KERNEL, NONE, \
	  "The process made `file.path` the root mount.") \
	X(59, CGROUP_CREATE, "cgroup.create", PROCESS, NONE, \
	  "The process made a cgroup.") \
	X(60, CGROUP_MOVE, "cgroup.move", PROCESS, MARK, \
	  "The process moved `target` into a cgroup.") \
	X(61, CGROUP_FILL, "cgroup.fill", PROCESS, NONE, \
	  "A cgroup got its first process.") \
	X(62, CGROUP_EMPTY, "cgroup.empty", PROCESS, NONE, \
	  "A cgroup lost its last process.") \
	X(63, CONTAINER_START, "container.start", PROCESS, NONE, \
	  "The recorder found that a cgroup with processes is a container's.") \
	X(64, CONTAINER_STOP, "container.stop", PROCESS, NONE, \
	  "The cgroup of a container lost its last process.") \
	X(65, MODULE_LOAD, "module.load", MODULE, NONE, \
	  "The process loaded a kernel module.") \
	X(66, MODULE_UNLOAD, "module.unload", MODULE, NONE, \
	  "The process unloaded a kernel module.") \
	X(67, BPF_LOAD, "bpf.load", KERNEL, NONE, \
	  "The process loaded a BPF program.") \
	X(68, KERNEL_KEXEC, "kernel.kexec", KERNEL, NONE, \
	  "The process loaded a kernel to be started by kexec.") \
	X(69, SENSOR_HEARTBEAT, "sensor.heartbeat", SENSOR, NONE, \
	  "The module's health: every 5 s, when it changes, and when recording starts.") \
	X(70, SENSOR_POLICY, "sensor.policy", SENSOR, NONE, \
	  "The process changed or locked the policy, or began to record while it was in force.") \
	X(71, SENSOR_RETENTION, "sensor.retention", SENSOR, NONE, \
	  "The recorder is about to remove the oldest segment of its journal.") \
	X(72, ENCLAVE_CREATE, "enclave.create", ENCLAVE, OUT, \
	  "The process created an SGX enclave.") \
	X(73, ENCLAVE_ADD, "enclave.add", ENCLAVE, OUT, \
	  "The process copied pages into an enclave.") \
	X(74, ENCLAVE_INIT, "enclave.init", ENCLAVE, OUT, \
	  "The CPU accepted the measurement and signature of an enclave.") \
	X(75, ENCLAVE_PROVISION, "enclave.provision", ENCLAVE, MARK, \
	  "The process let an enclave have the provisioning key.") \
	X(76, ENCLAVE_DESTROY, "enclave.destroy", ENCLAVE, MARK, \
	  "The process dropped the last descriptor or mapping of an enclave.") \
	X(77, ENCLAVE_READ, "enclave.read", ENCLAVE, IN, \
	  "The process read `length` bytes of a debug enclave.") \
	X(78, ENCLAVE_REFUSE, "enclave.refuse", ENCLAVE, NONE, \
	  "The process asked to read an enclave, and got nothing.") \
	X(79, SENSOR_MISSED, "sensor.missed", SENSOR, NONE, \
	  "What the events were about that were lost, or hidden by the policy, before the last heartbeat.") \
	X(80, FILE_PASSTHROUGH, "file.passthrough", FILE, COPY, \
	  "The process opened a file on FUSE whose reads and writes the kernel passes on to `source`.") \
	X(81, SESSION_START, "session.start", PROCESS, NONE, \
	  "The process began a login session. `socket` is the connection that it had accepted, if it had exactly one.") \
	X(82, SESSION_PRESENT, "session.present", PROCESS, NONE, \
	  "The same for a session that had begun before the running processes were described.") \
	X(83, USER_NAME, "user.name", SENSOR, NONE, \
	  "The recorder looked up a uid of the host. Without `user.name`, the uid no longer has a name.") \
	X(84, ACCESS_DENIED, "access.denied", CREDENTIAL, NONE, \
	  "The kernel refused an `operation` of the process `count` times.") \
	X(85, SOCKET_FAIL, "socket.fail", NETWORK, NONE, \
	  "A connection that the process asked for failed `count` times.") \
	X(86, DNS_ANSWER, "dns.answer", NETWORK, NONE, \
	  "The process received a DNS response from port 53.") \
	X(87, SOCKET_TRANSLATE, "socket.translate", NETWORK, COPY, \
	  "The kernel began to translate the UDP addresses of `socket` into those of `translated`. A trace crosses between the two in both directions.") \
	X(88, FILE_UTIME, "file.utime", FILE, MARK, \
	  "The process set the access and modification times of a file.") \
	X(89, FILE_CHATTR, "file.chattr", FILE, MARK, \
	  "The process set the flags of a file, such as the immutable flag.") \
	X(90, CLOCK_SET, "clock.set", KERNEL, NONE, \
	  "The process set or stepped the clock.") \
	X(91, SENSOR_BURST_END, "sensor.burst_end", SENSOR, NONE, \
	  "Every burst that began before this record has ended.")

/*
 * X(number, identifier, value, JSON object or "", JSON key, meaning)
 *
 * A derived field is in no ring or journal. A reader works it out from earlier
 * records, and prints it like the others.
 */
#define PROVCAP_FIELDS(X) \
	X(1, COUNT, NUMBER, "", "count", \
	  "How many records are missing, or how many attempts the record stands for.") \
	X(2, CAUSE, TEXT, "", "cause", \
	  "Why records are missing: `dropped`, `overwritten`, `damaged` or `removed`. Why events were missed: `dropped` or `policy`. Why a segment is removed: `max-size` or `max-age`.") \
	X(3, FILE, NODE, "file", "id", \
	  "The file, directory, device, pipe, terminal or queue.") \
	X(4, PATH, TEXT, "file", "path", \
	  "Its real path, as seen from the process's root directory.") \
	X(5, OLD_PATH, TEXT, "file", "old_path", \
	  "Its path before the event.") \
	X(6, REPLACED, NODE, "replaced", "id", \
	  "The file that had the new path until then.") \
	X(7, ACCESS, TEXT, "", "access", \
	  "What the file or memory may be used for: some of `r`, `w` and `x`.") \
	X(8, SCRIPT, NODE, "script", "id", \
	  "The script, or the file under binfmt_misc, that was run; `file` is then its last interpreter.") \
	X(9, SCRIPT_PATH, TEXT, "script", "path", \
	  "The script's real path.") \
	X(10, ARGV, LIST, "", "argv", \
	  "The arguments, as the program received them.") \
	X(11, PREVIOUS, NODE, "previous", "id", \
	  "The process as it was before the exec.") \
	X(12, CHILD, NODE, "child", "id", \
	  "The new process.") \
	X(13, PARENT, NODE, "parent", "id", \
	  "The parent of the process.") \
	X(14, STATUS, NUMBER, "", "status", \
	  "The exit status.") \
	X(15, SIGNAL, NUMBER, "", "signal", \
	  "The number of the signal.") \
	X(16, SOCKET, NODE, "socket", "id", \
	  "The channel: a pair of addresses, one direction of an SCTP association, or the queue of the unix socket that receives.") \
	X(17, PROTOCOL, TEXT, "socket", "protocol", \
	  "`tcp` (also for MPTCP), `udp` (also for UDP-Lite), `sctp`, `icmp`, `raw`, `unix`, `vsock`, `netlink`, `packet` or `other`.") \
	X(18, LOCAL, ADDRESS, "socket", "local", \
	  "The address and port of the process's own end.") \
	X(19, REMOTE, ADDRESS, "socket", "remote", \
	  "The address and port of the other end.") \
	X(20, SOCKET_INODE, NUMBER, "socket", "inode", \
	  "The inode number of the process's own socket.") \
	X(21, SHARING, TEXT, "", "sharing", \
	  "Whether a mapping is `shared` or `private`; in a fork, `memory` if the child shares it.") \
	X(22, SIZE, NUMBER, "file", "size", \
	  "The file's size in bytes.") \
	X(23, CHANGED, NUMBER, "file", "changed", \
	  "Its status change time, in nanoseconds since 1970. With the size, it names a version.") \
	X(24, SHA256, TEXT, "file", "sha256", \
	  "The hash of that version. Absent if it could not be read unchanged.") \
	X(25, MODE, OCTAL, "file", "mode", \
	  "Its permission bits or, from `file.mknod`, its whole mode.") \
	X(26, OWNER, NUMBER, "file", "uid", \
	  "Its owner.") \
	X(27, GROUP, NUMBER, "file", "gid", \
	  "Its group.") \
	X(28, MAJOR, NUMBER, "file", "major", \
	  "The major number of a device.") \
	X(29, MINOR, NUMBER, "file", "minor", \
	  "The minor number of a device.") \
	X(30, LINK_TARGET, TEXT, "file", "target", \
	  "What a symbolic link holds.") \
	X(31, FS_PATH, TEXT, "file", "fs_path", \
	  "Its path within its filesystem, where the mount is not known.") \
	X(32, ATTRIBUTE, TEXT, "", "attribute", \
	  "The name of an extended attribute.") \
	X(33, SOURCE, NODE, "source", "id", \
	  "The file that was copied, or that holds the data.") \
	X(34, LOADER, NODE, "loader", "id", \
	  "The program's dynamic loader.") \
	X(35, LOADER_PATH, TEXT, "loader", "path", \
	  "The loader's real path.") \
	X(36, OUTPUT, NODE, "output", "id", \
	  "The output side of a terminal.") \
	X(37, LOCAL_NAME, TEXT, "socket", "local", \
	  "The name of the process's own unix socket; an abstract one starts with NUL. For vsock, `CID:PORT`.") \
	X(38, REMOTE_NAME, TEXT, "socket", "remote", \
	  "The name of the other unix socket, or its vsock address.") \
	X(39, FAMILY, NUMBER, "socket", "family", \
	  "The `AF_*` number.") \
	X(40, SOCKET_TYPE, NUMBER, "socket", "type", \
	  "The `SOCK_*` number.") \
	X(41, LISTENING, FLAG, "socket", "listening", \
	  "Whether the socket is listening.") \
	X(42, DESCRIPTOR, NUMBER, "", "descriptor", \
	  "The number of the descriptor.") \
	X(43, TARGET, NODE, "target", "id", \
	  "The process that was acted on.") \
	X(44, ADDRESS, HEX, "", "address", \
	  "Where the memory starts.") \
	X(45, LENGTH, NUMBER, "", "length", \
	  "Its length in bytes.") \
	X(46, FLAGS, HEX, "", "flags", \
	  "The flags of the system call.") \
	X(47, NEW_UID, NUMBER, "new", "uid", \
	  "The real user id.") \
	X(48, NEW_EUID, NUMBER, "new", "euid", \
	  "The effective user id.") \
	X(49, NEW_SUID, NUMBER, "new", "suid", \
	  "The saved user id.") \
	X(50, NEW_FSUID, NUMBER, "new", "fsuid", \
	  "The filesystem user id.") \
	X(51, NEW_GID, NUMBER, "new", "gid", \
	  "The real group id.") \
	X(52, NEW_EGID, NUMBER, "new", "egid", \
	  "The effective group id.") \
	X(53, NEW_EFFECTIVE, HEX, "new", "cap_effective", \
	  "The effective capabilities.") \
	X(54, NEW_PERMITTED, HEX, "new", "cap_permitted", \
	  "The permitted capabilities.") \
	X(55, NEW_INHERITABLE, HEX, "new", "cap_inheritable", \
	  "The inheritable capabilities.") \
	X(56, NEW_USER_NS, NUMBER, "new", "user_ns", \
	  "The user namespace.") \
	X(57, NEW_MNT_NS, NUMBER, "new", "mnt_ns", \
	  "The mount namespace.") \
	X(58, NEW_PID_NS, NUMBER, "new", "pid_ns", \
	  "The pid namespace for children.") \
	X(59, NEW_NET_NS, NUMBER, "new", "net_ns", \
	  "The network namespace.") \
	X(60, NEW_UTS_NS, NUMBER, "new", "uts_ns", \
	  "The UTS namespace.") \
	X(61, NEW_IPC_NS, NUMBER, "new", "ipc_ns", \
	  "The IPC namespace.") \
	X(62, NEW_CGROUP_NS, NUMBER, "new", "cgroup_ns", \
	  "The cgroup namespace.") \
	X(63, CAPABILITY, TEXT, "", "capability", \
	  "The capability, such as `CAP_SYS_ADMIN`.") \
	X(64, MOUNT_SOURCE, TEXT, "mount", "source", \
	  "The device or path that was mounted.") \
	X(65, MOUNT_TYPE, TEXT, "mount", "type", \
	  "The type of the filesystem.") \
	X(66, CGROUP, NUMBER, "cgroup", "id", \
	  "The id of a cgroup of the unified hierarchy.") \
	X(67, CGROUP_PATH, TEXT, "cgroup", "path", \
	  "Its path from the host's root cgroup.") \
	X(68, CONTAINER, TEXT, "container", "id", \
	  "The runtime's id for the container.") \
	X(69, CONTAINER_NAME, TEXT, "container", "name", \
	  "Its name.") \
	X(70, CONTAINER_IMAGE, TEXT, "container", "image", \
	  "Its image.") \
	X(71, CONTAINER_POD, TEXT, "container", "pod", \
	  "Its Kubernetes pod.") \
	X(72, CONTAINER_NAMESPACE, TEXT, "container", "namespace", \
	  "That pod's namespace.") \
	X(73, NAME, TEXT, "", "name", \
	  "The name of the module or BPF program.") \
	X(74, BPF_TYPE, NUMBER, "bpf", "type", \
	  "The `BPF_PROG_TYPE_*` number.") \
	X(75, BPF_ID, NUMBER, "bpf", "id", \
	  "The program's id.") \
	X(76, TOUCHED, FLAG, "file", "touched", \
	  "The file's status change time moved before it was hashed, for example because it was deleted. Only its size and modification time, which its owner can forge, then show that the hash is of the version that ran.") \
	X(77, ENVIRONMENT, LIST, "", "env", \
	  "The environment, if the policy has `capture_env`.") \
	X(78, EMITTED, NUMBER, "", "events_emitted", \
	  "Records written since load.") \
	X(79, FILTERED, NUMBER, "", "events_filtered", \
	  "Events that the policy has hidden since load.") \
	X(80, SAMPLED, NUMBER, "", "events_sampled", \
	  "Events that sampling has left out.") \
	X(81, DROPPED, NUMBER, "", "events_dropped", \
	  "Records lost since load.") \
	X(82, DROPPED_BY_RING, NUMBER, "", "events_dropped_ringbuf", \
	  "How many of the lost records were dropped because the ring was full or filling up.") \
	X(83, RING_BYTES, NUMBER, "", "ring_bytes", \
	  "The size of the ring.") \
	X(84, RING_UNREAD, NUMBER, "", "ring_unread_bytes", \
	  "How many bytes of the ring the recorder has yet to read.") \
	X(85, ENGINE, TEXT, "", "engine", \
	  "`lsm` or `probe`.") \
	X(86, MISSING_SITES, LIST, "", "missing_sites", \
	  "The sites that this kernel lacks, whose events are not recorded.") \
	X(87, SELF_TEST, FLAG, "", "self_test_passed", \
	  "The hooks fired in the module's latest self-test.") \
	X(88, DEGRADED, FLAG, "", "degraded", \
	  "As in `provcap status`.") \
	X(89, POLICY_ACTION, TEXT, "policy", "action", \
	  "`apply`, `lock` or `restate`.") \
	X(90, POLICY_GENERATION, NUMBER, "policy", "generation", \
	  "How often the policy has changed since load.") \
	X(91, POLICY_RULES, LIST, "policy", "rules", \
	  "As many of the policy's rules as fit in 4,096 bytes.") \
	X(92, POLICY_HIDES, FLAG, "policy", "hides_flows", \
	  "The policy can hide an edge of the graph.") \
	X(93, POLICY_HID, FLAG, "policy", "hid_flows", \
	  "The policy that held until this record could hide an edge of the graph.") \
	X(94, POLICY_LOCKED, FLAG, "policy", "locked", \
	  "The policy cannot be changed until reboot.") \
	X(95, SEGMENT, NUMBER, "segment", "number", \
	  "The number of a segment of the journal.") \
	X(96, SEGMENT_SIZE, NUMBER, "segment", "size", \
	  "Its size in bytes.") \
	X(97, SEGMENT_CREATED, NUMBER, "segment", "created", \
	  "When it was begun, in nanoseconds since 1970.") \
	X(98, SEGMENT_DIGEST, TEXT, "segment", "digest", \
	  "The digest of its last batch.") \
	X(99, ENCLAVE, NODE, "enclave", "id", \
	  "The enclave. In a record of a mapping of an enclave, `file.id` has this id.") \
	X(100, ENCLAVE_BASE, HEX, "enclave", "base", \
	  "Its first address.") \
	X(101, ENCLAVE_SIZE, NUMBER, "enclave", "size", \
	  "Its size in bytes.") \
	X(102, ENCLAVE_ATTRIBUTES, HEX, "enclave", "attributes", \
	  "The attributes in its SECS.") \
	X(103, ENCLAVE_DEBUG, FLAG, "enclave", "debug", \
	  "It is a debug enclave, and can be read.") \
	X(104, MRENCLAVE, TEXT, "enclave", "mrenclave", \
	  "The measurement of its contents, in hex.") \
	X(105, MRSIGNER, TEXT, "enclave", "mrsigner", \
	  "The hash of the key that signed it, in hex.") \
	X(106, ENCLAVE_PRODUCT, NUMBER, "enclave", "product_id", \
	  "Its signer's number for the product.") \
	X(107, ENCLAVE_SVN, NUMBER, "enclave", "svn", \
	  "Its security version number.") \
	X(108, OUTCOME, TEXT, "", "outcome", \
	  "`complete`, or why a read of an enclave stopped.") \
	X(109, FROM_SEQ, NUMBER, "missed", "from_seq", \
	  "The first sequence number of the stretch that is reported on.") \
	X(110, TO_SEQ, NUMBER, "missed", "to_seq", \
	  "The first sequence number after that stretch.") \
	X(111, MISSED_TYPES, LIST, "missed", "types", \
	  "The types of the events that were missed.") \
	X(112, UNATTRIBUTED, LIST, "missed", "unattributed", \
	  "Those of the types whose events may have been about any process and object.") \
	X(113, MISSED_NODES, TEXT, "missed", "nodes", \
	  "A Bloom filter of the nodes that the other events were about, with three hex digits for each bit that is set.") \
	X(114, REPEAT_SECONDS, NUMBER, "", "repeat_seconds", \
	  "A flow that goes on is recorded again within this many seconds.") \
	X(115, RESTATED_SEQ, NUMBER, "", "restated_from_seq", \
	  "All running processes and their lasting flows have been recorded since this sequence number.") \
	X(116, CONTAINER_OUTER, TEXT, "container", "outer", \
	  "The id of the container that it runs inside.") \
	X(117, HOST_PATH, TEXT, "file", "host_path", \
	  "The file's path on the host, if it has one and `file.path` is not it.") \
	X(118, OLD_HOST_PATH, TEXT, "file", "old_host_path", \
	  "The same for `file.old_path`.") \
	X(119, SCRIPT_HOST_PATH, TEXT, "script", "host_path", \
	  "The same for `script.path`.") \
	X(120, LOADER_HOST_PATH, TEXT, "loader", "host_path", \
	  "The same for `loader.path`.") \
	X(121, LOCATION, TEXT, "file", "location", \
	  "Where the filesystem keeps no lasting identity: a fingerprint of the volume, a colon, and the path within the volume, in lower case if case is ignored.") \
	X(122, OLD_LOCATION, TEXT, "file", "old_location", \
	  "Its location before a rename, or that of the name that a link was made from.") \
	X(123, LINKS, NUMBER, "file", "links", \
	  "How many names the file still has. Absent if it has none.") \
	X(124, REPLACED_LINKS, NUMBER, "replaced", "links", \
	  "The same for the file that was replaced.") \
	X(125, EXCHANGE, NUMBER, "", "exchange", \
	  "Two files have swapped names, and this is record 1 or 2 of that.") \
	X(126, LOADER_CHANGED, NUMBER, "loader", "changed", \
	  "The status change time of the loader, in nanoseconds since 1970.") \
	X(127, LOGIN_UID, NUMBER, "process.login", "uid", \
	  "The uid that logged in. It stays the same through sudo and su.") \
	X(128, PARENT_PID, NUMBER, "process.parent", "pid", \
	  "The pid of the parent. An exec records it, and readers derive it for other records.") \
	X(129, CWD, TEXT, "", "cwd", \
	  "The working directory, as seen from the process's root directory.") \
	X(130, TTY, TEXT, "", "tty", \
	  "The controlling terminal, such as `pts/0`.") \
	X(131, EXECUTED_AS, TEXT, "file", "executed_as", \
	  "The path that was given to exec, before any link was followed.") \
	X(132, OPERATION, TEXT, "", "operation", \
	  "What was refused: `open`, `exec`, `unlink`, `rename`, `chmod`, `chown`, `mount`, `signal`, `ptrace`, `module`, `mkdir`, `rmdir`, `mknod`, `link`, `symlink`, `truncate`, `utime`, `chattr`, `umount`, `module_unload` or `clock`.") \
	X(133, ERROR, TEXT, "", "error", \
	  "The name of the error, such as `EACCES`.") \
	X(134, REFUSED_AT, TEXT, "file", "refused_at", \
	  "The directory that could not be searched. What follows it in `file.path` is as the process gave it, and may not exist.") \
	X(135, DNS_MESSAGE, BYTES, "dns", "message", \
	  "The first 4,096 bytes of a DNS response. Readers print `dns.name` and `dns.addresses` in its place.") \
	X(136, USER_ID, NUMBER, "user", "uid", \
	  "A uid of the host.") \
	X(137, USER_NAME, TEXT, "user", "name", \
	  "Its name from now on.") \
	X(138, HANDSHAKE, HEX, "socket", "handshake", \
	  "A hash of the two initial sequence numbers of a TCP connection. Both ends have the same, even across NAT. A loopback connection has one only while NAT is loaded.") \
	X(139, TRANSLATED, NODE, "translated", "id", \
	  "The channel as the receiver sees it.") \
	X(140, TRANSLATED_LOCAL, ADDRESS, "translated", "local", \
	  "The sender's address after translation.") \
	X(141, TRANSLATED_REMOTE, ADDRESS, "translated", "remote", \
	  "The receiver's address after translation.") \
	X(142, ACCESSED, NUMBER, "file", "accessed", \
	  "Its access time, in seconds since 1970.") \
	X(143, MODIFIED, NUMBER, "file", "modified", \
	  "Its modification time, in seconds since 1970.") \
	X(144, IMMUTABLE, FLAG, "file", "immutable", \
	  "It cannot be changed, renamed or removed.") \
	X(145, APPEND_ONLY, FLAG, "file", "append_only", \
	  "It can only be appended to.") \
	X(146, CLOCK_STEP, NUMBER, "clock", "step_ms", \
	  "How many milliseconds the clock moved. It is negative if the clock went back.") \
	X(147, CONTAINER_LABELS, TEXT, "container", "labels", \
	  "The labels of its pod, as a JSON object.") \
	X(148, USER, TEXT, "process", "user", \
	  "Derived: the name that the uid had at the time. A process in a container has none.") \
	X(149, EFFECTIVE_USER, TEXT, "process", "effective_user", \
	  "Derived: the same for the effective uid, if that differs.") \
	X(150, UNIT, TEXT, "process", "unit", \
	  "Derived: the systemd unit of the process.") \
	X(151, SESSION, NUMBER, "process.login", "session", \
	  "Derived: the number of the login session, which is unique within one boot.") \
	X(152, LOGIN_USER, TEXT, "process.login", "user", \
	  "Derived: the name of the uid that logged in.") \
	X(153, LOGIN_FROM, ADDRESS, "process.login", "from", \
	  "Derived: the address and port from which the session was opened.") \
	X(154, PARENT_PROCESS, NODE, "process.parent", "id", \
	  "Derived: the parent.") \
	X(155, PARENT_EXE, TEXT, "process.parent", "exe", \
	  "Derived: the program that the parent runs.") \
	X(156, DOMAIN, TEXT, "socket", "domain", \
	  "Derived: the name that the process looked up to get the remote address.") \
	X(157, DNS_NAME, TEXT, "dns", "name", \
	  "Derived: the name that was looked up, in lower case.") \
	X(158, DNS_ADDRESSES, LIST, "dns", "addresses", \
	  "Derived: the IPv4 and IPv6 addresses in the answer.") \
	X(159, BURST, FLAG, "", "burst", \
	  "If true, the thread may repeat this flow with no records, until one with false or the next `sensor.burst_end`.")

#define PROVCAP_EVENT_ENUMERATOR(number, id, ...) PROVCAP_EVENT_##id = (number),
#define PROVCAP_FIELD_ENUMERATOR(number, id, ...) PROVCAP_FIELD_##id = (number),

enum provcap_event_type {
	PROVCAP_EVENTS(PROVCAP_EVENT_ENUMERATOR)
	PROVCAP_EVENT_LIMIT
};

enum provcap_field_id {
	PROVCAP_FIELDS(PROVCAP_FIELD_ENUMERATOR)
	PROVCAP_FIELD_LIMIT
};

/* clang-format on */

#endif
