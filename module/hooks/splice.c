// SPDX-License-Identifier: GPL-2.0
/*
 * Records splice(), tee(), vmsplice() and sendfile(), which move data into or
 * out of a pipe without calling the file_permission hook for it.
 */
#include <linux/fs.h>
#include <linux/pipe_fs_i.h>
#include <linux/splice.h>

#include "flow/repeat.h"
#include "hooks.h"

static bool is_pipe(const struct file *file)
{
	return S_ISFIFO(file_inode(file)->i_mode);
}

static bool may_move(const struct file *in, const struct file *out)
{
	return in->f_mode & FMODE_READ && out->f_mode & FMODE_WRITE &&
	       !provcap_in_kernel_thread();
}

static void record_transfer(struct file *in, struct file *out)
{
	provcap_flow_file(in, PROVCAP_IN);
	provcap_flow_relay(out);
}

PROVCAP_FUNCTION_HOOK(do_splice, (struct file *, in), (loff_t *, in_offset),
		      (struct file *, out), (loff_t *, out_offset),
		      (size_t, size), (unsigned int, flags))
{
	if (may_move(in, out) && (is_pipe(in) || is_pipe(out)))
		record_transfer(in, out);
}

PROVCAP_FUNCTION_HOOK(do_tee, (struct file *, in), (struct file *, out),
		      (size_t, size), (unsigned int, flags))
{
	if (may_move(in, out) && is_pipe(in) && is_pipe(out))
		record_transfer(in, out);
}

/*
 * This is the only site at which vmsplice() and sendfile() pass the pipe's
 * file.
 */
PROVCAP_FUNCTION_HOOK(get_pipe_info, (struct file *, file), (bool, for_splice))
{
	bool writes = file->f_mode & FMODE_WRITE;

	if (!is_pipe(file))
		return;
	if (provcap_in_syscall(vmsplice))
		provcap_flow_file(file, writes ? PROVCAP_OUT : PROVCAP_IN);
	else if (writes && provcap_in_sendfile())
		provcap_flow_relay(file);
}

const struct provcap_site provcap_splice_sites[] = {
	{ PROVCAP_FUNCTION(do_splice), PROVCAP_FOR(PROVCAP_FLOW_EVENTS) },
	{ PROVCAP_FUNCTION(do_tee),
	  PROVCAP_FOR(EVENT(PIPE_READ), EVENT(PIPE_WRITE)) },
	{ PROVCAP_FUNCTION(get_pipe_info),
	  PROVCAP_FOR(EVENT(PIPE_READ), EVENT(PIPE_WRITE)) },
	{},
};
