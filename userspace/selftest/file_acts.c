// SPDX-License-Identifier: GPL-2.0
/* Performs the self-test's acts on files, names and mounts. */
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <stdio.h>

#include "acts.h"

/* <sys/mount.h> cannot be included beside <linux/fs.h>. */
#include <linux/mount.h>

#define NOBODY 65534

static int create_copy(void)
{
	return (int)must(creat("copy", 0600));
}

static void read_and_write(void)
{
	pass_byte(create_copy(), open_act_file(O_RDONLY));
}

static void send_file(void)
{
	must(sendfile(create_copy(), open_act_file(O_RDONLY), NULL, 1));
}

static void copy_range(void)
{
	must(copy_file_range(open_act_file(O_RDONLY), NULL, create_copy(), NULL,
			     1, 0));
}

static void map(void)
{
	void *memory = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED,
			    open_act_file(O_RDWR), 0);

	must((long)memory);
	must(munmap(memory, 1));
}

static void truncate_by_name(void)
{
	must(truncate(PROVCAP_ACT_FILE, 1));
}

static void truncate_by_descriptor(void)
{
	must(ftruncate(open_act_file(O_WRONLY), 1));
}

static void change_names(void)
{
	must(link(PROVCAP_ACT_FILE, "link"));
	must(symlink(PROVCAP_ACT_FILE, "symlink"));
	must(rename("link", "renamed"));
	must(unlink("renamed"));
}

static void make_directory(void)
{
	must(mkdir("directory", 0700));
	must(rmdir("directory"));
}

static void make_fifo(void)
{
	must(mkfifo("fifo", 0600));
}

static void make_empty_file(void)
{
	must(mknod("empty", S_IFREG | 0600, 0));
}

static void change_status(void)
{
	must(chmod(PROVCAP_ACT_FILE, 0400));
	must(chown(PROVCAP_ACT_FILE, NOBODY, NOBODY));
	must(utimensat(AT_FDCWD, PROVCAP_ACT_FILE,
		       (struct timespec[]){ { 1, 0 }, { 1, 0 } }, 0));
}

static void use_attribute(void)
{
	char value = 0;

	must(setxattr(PROVCAP_ACT_FILE, "trusted.provcap", &value, 1, 0));
	must(getxattr(PROVCAP_ACT_FILE, "trusted.provcap", &value, 1));
}

static void set_flags(void)
{
	must(ioctl(open_act_file(O_RDONLY), FS_IOC_SETFLAGS,
		   &(int){ FS_NODUMP_FL }));
}

static void open_by_handle(void)
{
	union {
		struct file_handle handle;
		char room[sizeof(struct file_handle) + MAX_HANDLE_SZ];
	} name = { .handle.handle_bytes = MAX_HANDLE_SZ };
	int mount;

	must(name_to_handle_at(AT_FDCWD, PROVCAP_ACT_FILE, &name.handle, &mount,
			       0));
	must(open_by_handle_at(AT_FDCWD, &name.handle, O_RDONLY));
}

static void be_refused(void)
{
	must(chmod(PROVCAP_ACT_FILE, 0));
	must(setuid(NOBODY));
	if (open(PROVCAP_ACT_FILE, O_RDONLY) >= 0)
		_exit(ENOTSUP);
}

static void mount_and_unmount(void)
{
	must(mkdir("mount", 0700));
	must(syscall(SYS_mount, "selftest", "mount", "tmpfs", 0, NULL));
	must(syscall(SYS_umount2, "mount", 0));
}

static void move_a_mount(void)
{
	long tree =
		must(syscall(SYS_open_tree, AT_FDCWD, ".", OPEN_TREE_CLONE));

	must(mkdir("mount", 0700));
	must(syscall(SYS_move_mount, tree, "", AT_FDCWD, "mount",
		     MOVE_MOUNT_F_EMPTY_PATH));
}

const struct provcap_act provcap_file_acts[] = {
	{ "read and write",
	  read_and_write,
	  { EVENT(FILE_OPEN), EVENT(FILE_CREATE), EVENT(FILE_READ),
	    EVENT(FILE_WRITE) } },
	{ "sendfile", send_file, { EVENT(FILE_READ), EVENT(FILE_WRITE) } },
	{ "copy_file_range",
	  copy_range,
	  { EVENT(FILE_READ), EVENT(FILE_WRITE) } },
	{ "mmap", map, { EVENT(FILE_MAP), EVENT(FILE_UNMAP) } },
	{ "truncate", truncate_by_name, { EVENT(FILE_TRUNCATE) } },
	{ "ftruncate", truncate_by_descriptor, { EVENT(FILE_TRUNCATE) } },
	{ "names",
	  change_names,
	  { EVENT(FILE_LINK), EVENT(FILE_SYMLINK), EVENT(FILE_RENAME),
	    EVENT(FILE_UNLINK) } },
	{ "directories",
	  make_directory,
	  { EVENT(FILE_MKDIR), EVENT(FILE_RMDIR) } },
	{ "mkfifo", make_fifo, { EVENT(FILE_MKNOD) } },
	{ "mknod", make_empty_file, { EVENT(FILE_MKNOD) } },
	{ "file status",
	  change_status,
	  { EVENT(FILE_CHMOD), EVENT(FILE_CHOWN), EVENT(FILE_UTIME) } },
	{ "attributes",
	  use_attribute,
	  { EVENT(FILE_SETXATTR), EVENT(FILE_GETXATTR) } },
	{ "file flags", set_flags, { EVENT(FILE_CHATTR) } },
	{ "file handles", open_by_handle, { EVENT(FILE_OPEN_BY_HANDLE) } },
	{ "refusals",
	  be_refused,
	  { EVENT(CREDENTIAL_CHANGE), EVENT(ACCESS_DENIED) } },
	{ "mount",
	  mount_and_unmount,
	  { EVENT(FILESYSTEM_MOUNT), EVENT(FILESYSTEM_UMOUNT) } },
	{ "move_mount", move_a_mount, { EVENT(FILESYSTEM_MOUNT) } },
	{},
};
