/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * One record, as it lies in the ring and in a journal. Numbers are
 * little-endian, and padding is zero.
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

/* The identity holds across boots, in which @device may differ. */
#define PROVCAP_NODE_PERSISTENT (1U << 0)

/*
 * The identity of a node within one boot. Only equality has meaning, except for
 * a process, where @volume is its start time, @number its pid and @generation
 * its exec count. For a file they are the filesystem's folded UUID, the inode
 * number and the inode generation.
 */
struct provcap_node {
	__u16 kind;
	__u16 flags;
	__u32 device;
	__u64 volume;
	__u64 number;
	__u64 generation;
};

/* An IPv4-mapped IPv6 address is given as the IPv4 address that it is. */
struct provcap_address {
	__u16 family; /* AF_INET or AF_INET6 */
	__u16 port;
	__u8 bytes[16]; /* in network order */
};

/* Ids are those of the initial namespaces. Zero is unknown, except in a uid. */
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

/* A reader made the record, so its id is not (load id, seq). */
#define PROVCAP_RECORD_SYNTHETIC (1U << 0)
/*
 * The object is a channel that has only now come to be. If an earlier one had
 * the same identity, as when a port is reused, the two are unrelated.
 */
#define PROVCAP_RECORD_NEW_CHANNEL (1U << 1)
/* See PROVCAP_EDGE_LASTING. */
#define PROVCAP_RECORD_TWO_WAY (1U << 2)
/* A reader added what it found out, and numbered the record by itself. */
#define PROVCAP_RECORD_ADDED (1U << 3)

struct provcap_record {
	__u32 size;
	__u16 header_size;
	__u16 type; /* enum provcap_event_type */
	__u32 flags;
	__u32 reserved;
	__u64 seq; /* from 1; a lost record uses up a number too */
	__u64 time; /* nanoseconds since 1970; order by seq, not by this */
	struct provcap_process process;
};

/* Part of the value is missing: the start of a path, the end of all else. */
#define PROVCAP_VALUE_TRUNCATED (1U << 0)
/* The path no longer led to the file. */
#define PROVCAP_VALUE_DELETED (1U << 1)

struct provcap_field {
	__u16 id; /* enum provcap_field_id */
	__u16 flags;
	__u32 size; /* of the value that follows, without its padding */
};

#endif
