/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * Defines the layout of a record, which is the same in the ring and in a
 * journal. Numbers are little-endian, and padding is zero.
 *
 *   | struct provcap_record | field | value | field | value | ...
 *   0                       header_size                         size
 *
 * The header, each field and the record's end are aligned to PROVCAP_ALIGN. The
 * header may grow, so find the first field through header_size.
 */
#ifndef _UAPI_PROVCAP_RECORD_H
#define _UAPI_PROVCAP_RECORD_H

#include <linux/types.h>
#include <provcap/events.h>

#define PROVCAP_ALIGN 8
#define PROVCAP_RECORD_MAX 65536

enum provcap_node_kind {
	PROVCAP_NODE_PROCESS = 1,
	PROVCAP_NODE_FILE = 2,
	PROVCAP_NODE_DIRECTORY = 3,
	PROVCAP_NODE_PIPE = 4,
	PROVCAP_NODE_SOCKET = 5,
	PROVCAP_NODE_TERMINAL = 6,
	PROVCAP_NODE_QUEUE = 7,
	PROVCAP_NODE_ENCLAVE = 8,
};

/*
 * The node keeps its identity across reboots, so ignore @device, which may
 * change.
 */
#define PROVCAP_NODE_PERSISTENT (1U << 0)
/*
 * The file may be a copy of another, as in a snapshot or on a cloned volume. The two
 * then have the same @volume and @number, and the same low 32 bits of @generation.
 */
#define PROVCAP_NODE_MAY_BE_COPY (1U << 1)

/*
 * The identity of a node within one boot. In general, identities can only be
 * compared for equality. For a process, @volume is its start time, @number its
 * pid and @generation its exec count. For a file, @number is the inode number.
 * On most filesystems @volume is the UUID folded into 64 bits, and @generation is
 * the inode generation. docs/filesystems.md has the exceptions.
 */
struct provcap_node {
	__u16 kind;
	__u16 flags;
	__u32 device;
	__u64 volume;
	__u64 number;
	__u64 generation;
};

/* An IPv4-mapped IPv6 address is given as a plain IPv4 address. */
struct provcap_address {
	__u16 family; /* AF_INET or AF_INET6 */
	__u16 port;
	__u8 bytes[16]; /* in network order */
};

/*
 * The process that caused an event. Ids are as seen from the initial
 * namespaces. Zero means unknown, except in a uid.
 */
struct provcap_process {
	__u64 start_time; /* nanoseconds since boot */
	__u64 exec_count;
	__u64 cgroup; /* id in the unified hierarchy */
	__u32 pid;
	__u32 tid;
	__u32 uid;
	__u32 euid;
	__u32 mnt_ns;
	__u32 pid_ns;
	__u32 net_ns;
	__u32 user_ns;
	char comm[16];
};

/*
 * A reader made this record to stand for missing ones, so the pair of load id
 * and @seq does not identify it.
 */
#define PROVCAP_RECORD_SYNTHETIC (1U << 0)
/*
 * The object is a channel that has just been created. If an earlier channel had
 * the same identity, as when a port is reused, the two are unrelated.
 */
#define PROVCAP_RECORD_NEW_CHANNEL (1U << 1)
/* See PROVCAP_EDGE_LASTING. */
#define PROVCAP_RECORD_TWO_WAY (1U << 2)
/*
 * The record is an annotation: a reader made it from what it found out in user
 * space, such as a program's hash. Annotations have sequence numbers of their
 * own, separate from the module's.
 */
#define PROVCAP_RECORD_ADDED (1U << 3)

struct provcap_record {
	__u32 size;
	__u16 header_size;
	__u16 type; /* enum provcap_event_type */
	__u32 flags;
	union {
		/*
		 * The kernel's audit session of the process, or zero if it has
		 * none. With one, the record also has PROVCAP_FIELD_LOGIN_UID.
		 */
		__u32 session;
		__u32 reserved; /* its name in release 1, where it is zero */
	};
	__u64 seq; /* from 1; a lost record uses up a number too */
	__u64 time; /* nanoseconds since 1970; order by seq, not by this */
	struct provcap_process process;
};

/*
 * The value was too long. A path has lost its start, and any other value its
 * end.
 */
#define PROVCAP_VALUE_TRUNCATED (1U << 0)
/* The path no longer led to the file. */
#define PROVCAP_VALUE_DELETED (1U << 1)
/*
 * The path leads to the file from the host's root too, or it does not. A path has
 * neither flag if that is not known, or if it is in no directory, as a pipe's is not.
 */
#define PROVCAP_VALUE_ON_HOST (1U << 2)
#define PROVCAP_VALUE_OTHER_ROOT (1U << 3)

struct provcap_field {
	__u16 id; /* enum provcap_field_id */
	__u16 flags;
	__u32 size; /* of the value that follows, without its padding */
};

#endif
