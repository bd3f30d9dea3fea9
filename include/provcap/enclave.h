/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * Defines the ioctls that list SGX enclaves and read debug enclaves. The rules
 * in <provcap/ioctl.h> apply to them too.
 */
#ifndef _UAPI_PROVCAP_ENCLAVE_H
#define _UAPI_PROVCAP_ENCLAVE_H

#include <provcap/ioctl.h>

#define PROVCAP_ENCLAVE_SLOTS 512
#define PROVCAP_ENCLAVE_TCS_MAX 256
#define PROVCAP_ENCLAVE_READ_MAX (1 << 20)

#define PROVCAP_ENCLAVE_CREATED (1U << 0)
#define PROVCAP_ENCLAVE_DEBUG (1U << 1)
/* The measurement, signer, product and version are set. */
#define PROVCAP_ENCLAVE_INITIALIZED (1U << 2)
#define PROVCAP_ENCLAVE_PROVISIONED (1U << 3)
/* The enclave may have more thread control structures than @tcs lists. */
#define PROVCAP_ENCLAVE_MORE_TCS (1U << 4)

struct provcap_enclave {
	struct provcap_node node;
	__u64 base;
	__u64 size;
	__u64 attributes;
	__u32 state; /* PROVCAP_ENCLAVE_* */
	__u32 pid; /* of its creator */
	__u32 ssa_frame_pages;
	__u16 product_id;
	__u16 svn;
	__u8 mrenclave[32];
	__u8 mrsigner[32];
	__u32 tcs_count;
	__u32 reserved;
	__u64 tcs[PROVCAP_ENCLAVE_TCS_MAX]; /* offsets from @base */
};

struct provcap_enclave_next {
	struct provcap_request request;
	/* Zero in the first call; then pass back what the last call set. */
	__u32 slot;
	__u32 reserved;
	struct provcap_enclave enclave;
};

/*
 * Why a read of an enclave stopped. If nothing at all was read, the ioctl also
 * fails with the error that is given beside the outcome.
 */
enum provcap_read_outcome {
	PROVCAP_READ_COMPLETE = 0,
	PROVCAP_READ_NO_ACCESS = 1, /* EBADF: not a readable /proc/PID/mem */
	PROVCAP_READ_GONE = 2, /* ESRCH: the process has ended */
	/* ENXIO: the address is in no enclave, or in a different one. */
	PROVCAP_READ_NOT_ENCLAVE = 3,
	PROVCAP_READ_NOT_DEBUG = 4, /* EACCES */
	PROVCAP_READ_HOLE = 5, /* EIO: no page was added there */
	/* EIO: the CPU refuses the read, as it does for most of a TCS page. */
	PROVCAP_READ_FORBIDDEN = 6,
};

struct provcap_enclave_read {
	struct provcap_request request;
	__s32 mem_fd;
	__u32 outcome; /* out */
	__u64 address;
	__u64 buffer; /* a pointer */
	__u64 length; /* 1 to PROVCAP_ENCLAVE_READ_MAX; out: how much was read */
	/* Out: after a hole or a TCS page, the next address worth trying. */
	__u64 resume;
	struct provcap_node enclave; /* out */
};

/* struct provcap_enclave_next, in and out: the next live enclave, or ENOENT. */
#define PROVCAP_IOC_NEXT_ENCLAVE _IO(PROVCAP_IOC_MAGIC, 11)
/* struct provcap_enclave_read, in and out. */
#define PROVCAP_IOC_READ_ENCLAVE _IO(PROVCAP_IOC_MAGIC, 12)

#endif
