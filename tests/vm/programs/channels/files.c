// SPDX-License-Identifier: GPL-2.0
/* Files, by every route. The working folder must support reflinks. */
#include <fcntl.h>
#include <liburing.h>
#include <linux/aio_abi.h>
#include <linux/fs.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "channel.h"

int stage(word value)
{
	int fd = MUST(memfd_create("stage", 0));

	WHOLE(pwrite(fd, &value, sizeof(value), 0));
	return fd;
}

word unstage(int fd)
{
	word value;

	WHOLE(pread(fd, &value, sizeof(value), 0));
	close(fd);
	return value;
}

static void open_file(struct link *link)
{
	link->tx = MUST(open(link->name, O_RDWR | O_CREAT | O_EXCL, 0600));
	link->rx = MUST(open(link->name, O_RDONLY));
	MUST(ftruncate(link->tx, sizeof(word)));
}

static void send_pwrite(struct link *link, word value)
{
	WHOLE(pwrite(link->tx, &value, sizeof(value), 0));
}

static word receive_pread(struct link *link)
{
	return unstage(MUST(dup(link->rx)));
}

static void send_vectored(struct link *link, word value)
{
	WHOLE(pwritev(link->tx, &(struct iovec){ &value, sizeof(value) }, 1,
		      0));
}

static word receive_vectored(struct link *link)
{
	word value;

	WHOLE(preadv(link->rx, &(struct iovec){ &value, sizeof(value) }, 1, 0));
	return value;
}

static word *map(int fd, int protection, int flags)
{
	word *memory = mmap(NULL, sizeof(word), protection, flags, fd, 0);

	EXPECT(memory != MAP_FAILED);
	return memory;
}

static void send_mmap(struct link *link, word value)
{
	word *memory = map(link->tx, PROT_READ | PROT_WRITE, MAP_SHARED);

	*memory = value;
	MUST(munmap(memory, sizeof(word)));
}

static void send_mprotect(struct link *link, word value)
{
	word *memory = map(link->tx, PROT_READ, MAP_SHARED);

	MUST(mprotect(memory, sizeof(word), PROT_READ | PROT_WRITE));
	*memory = value;
	MUST(munmap(memory, sizeof(word)));
}

/* Only the first receive makes a system call. */
static word receive_shared(struct link *link)
{
	link->state = link->state ?: map(link->rx, PROT_READ, MAP_SHARED);
	return *(volatile word *)link->state;
}

static word receive_private(struct link *link)
{
	link->state = link->state ?: map(link->rx, PROT_READ, MAP_PRIVATE);
	return *(volatile word *)link->state;
}

/* The receiver never makes a system call: it inherits its mapping. */
static void open_mapped(struct link *link)
{
	open_file(link);
	link->memory = link->state = map(link->rx, PROT_READ, MAP_SHARED);
}

static void open_posix_memory(struct link *link)
{
	link->tx = MUST(shm_open(link->name, O_RDWR | O_CREAT | O_EXCL, 0600));
	link->rx = MUST(shm_open(link->name, O_RDONLY, 0));
	MUST(shm_unlink(link->name));
	MUST(ftruncate(link->tx, sizeof(word)));
}

void send_sendfile(struct link *link, word value)
{
	int fd = stage(value);

	lseek(link->tx, 0, SEEK_SET);
	WHOLE(sendfile(link->tx, fd, NULL, sizeof(value)));
	close(fd);
}

static word receive_sendfile(struct link *link)
{
	int fd = stage(0);

	WHOLE(sendfile(fd, link->rx, &(off_t){ 0 }, sizeof(word)));
	return unstage(fd);
}

/* Like stage(), but on the filesystem of the link. */
static int stage_beside(word value)
{
	int fd = MUST(open(".", O_RDWR | O_TMPFILE, 0600));

	WHOLE(pwrite(fd, &value, sizeof(value), 0));
	return fd;
}

static void copy_range(int from, int to)
{
	WHOLE(copy_file_range(from, &(off_t){ 0 }, to, &(off_t){ 0 },
			      sizeof(word), 0));
}

static void send_copy_range(struct link *link, word value)
{
	int fd = stage_beside(value);

	copy_range(fd, link->tx);
	close(fd);
}

static word receive_copy_range(struct link *link)
{
	int fd = stage_beside(0);

	copy_range(link->rx, fd);
	return unstage(fd);
}

static void send_reflink(struct link *link, word value)
{
	int fd = stage_beside(value);

	MUST(ioctl(link->tx, FICLONE, fd));
	close(fd);
}

static word receive_reflink(struct link *link)
{
	int fd = stage_beside(0);

	MUST(ioctl(fd, FICLONE, link->rx));
	return unstage(fd);
}

static word run_aio(int fd, __u16 operation, word value)
{
	struct iocb request = { .aio_lio_opcode = operation,
				.aio_fildes = fd,
				.aio_buf = (uintptr_t)&value,
				.aio_nbytes = sizeof(value) };
	aio_context_t context = 0;
	struct io_event event;

	MUST(syscall(SYS_io_setup, 1, &context));
	MUST(syscall(SYS_io_submit, context, 1, &(struct iocb *){ &request }));
	MUST(syscall(SYS_io_getevents, context, 1, 1, &event, NULL));
	WHOLE(event.res);
	MUST(syscall(SYS_io_destroy, context));
	return value;
}

static void send_aio(struct link *link, word value)
{
	run_aio(link->tx, IOCB_CMD_PWRITE, value);
}

static word receive_aio(struct link *link)
{
	return run_aio(link->rx, IOCB_CMD_PREAD, 0);
}

static word run_uring(int fd, int operation, unsigned int flags, word value)
{
	struct io_uring_cqe *completion;
	struct io_uring ring;

	EXPECT(io_uring_queue_init(2, &ring, flags) == 0);
	io_uring_prep_rw(operation, io_uring_get_sqe(&ring), fd, &value,
			 sizeof(value), 0);
	EXPECT(io_uring_submit(&ring) == 1);
	while (io_uring_wait_cqe(&ring, &completion) == -EINTR)
		;
	WHOLE(completion->res);
	io_uring_queue_exit(&ring);
	return value;
}

void send_uring(struct link *link, word value)
{
	run_uring(link->tx, IORING_OP_WRITE, 0, value);
}

word receive_uring(struct link *link)
{
	return run_uring(link->rx, IORING_OP_READ, 0, 0);
}

static void send_sqpoll(struct link *link, word value)
{
	run_uring(link->tx, IORING_OP_WRITE, IORING_SETUP_SQPOLL, value);
}

static word receive_sqpoll(struct link *link)
{
	return run_uring(link->rx, IORING_OP_READ, IORING_SETUP_SQPOLL, 0);
}

static void send_xattr(struct link *link, word value)
{
	MUST(setxattr(link->name, "user.word", &value, sizeof(value), 0));
}

static word receive_xattr(struct link *link)
{
	word value;

	WHOLE(fgetxattr(link->rx, "user.word", &value, sizeof(value)));
	return value;
}

static void send_link(struct link *link, word value)
{
	int fd = stage_beside(value);

	MUST(unlink(link->name));
	MUST(linkat(fd, "", AT_FDCWD, link->name, AT_EMPTY_PATH));
	close(fd);
}

static void send_rename(struct link *link, word value)
{
	int fd = MUST(open("draft", O_WRONLY | O_CREAT | O_EXCL, 0600));

	WHOLE(write(fd, &value, sizeof(value)));
	close(fd);
	MUST(rename("draft", link->name));
}

static word receive_by_name(struct link *link)
{
	return unstage(MUST(open(link->name, O_RDONLY)));
}

/* The word is the size of the file. */
static void send_truncate(struct link *link, word value)
{
	MUST(truncate(link->name, (off_t)value));
}

static void send_ftruncate(struct link *link, word value)
{
	MUST(ftruncate(link->tx, (off_t)value));
}

/* By reading alone, find the first offset that has no byte. */
static word receive_size(struct link *link)
{
	word size = 0;
	char byte;

	for (word bit = 1ULL << 43; bit; bit >>= 1) {
		if (MUST(pread(link->rx, &byte, 1, (off_t)(size + bit - 1))))
			size += bit;
	}
	return size;
}

const struct channel file_channels[] = {
	{ "file", open_file, send_pwrite, receive_pread, STORES },
	{ "vectored", open_file, send_vectored, receive_vectored, STORES },
	{ "mmap", open_file, send_mmap, receive_shared, STORES },
	{ "mmap-private", open_file, send_pwrite, receive_private, STORES },
	{ "mmap-inherited", open_mapped, send_pwrite, receive_private, STORES },
	{ "mprotect", open_file, send_mprotect, receive_pread, STORES },
	{ "posix-shm", open_posix_memory, send_mmap, receive_shared, STORES },
	{ "sendfile", open_file, send_sendfile, receive_sendfile, STORES },
	{ "copy-range", open_file, send_copy_range, receive_copy_range,
	  STORES },
	{ "reflink", open_file, send_reflink, receive_reflink, STORES },
	{ "aio", open_file, send_aio, receive_aio, STORES },
	{ "uring", open_file, send_uring, receive_uring, STORES },
	{ "uring-sqpoll", open_file, send_sqpoll, receive_sqpoll, STORES },
	{ "xattr", open_file, send_xattr, receive_xattr, STORES },
	{ "link", open_file, send_link, receive_by_name, STORES },
	{ "rename", open_file, send_rename, receive_by_name, STORES },
	{ "truncate", open_file, send_truncate, receive_size, STORES },
	{ "ftruncate", open_file, send_ftruncate, receive_size, STORES },
	{ 0 },
};
