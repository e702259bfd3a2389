// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* bloomwall-fetch: one download for `bloomwall update`, made without privileges. */
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "fetch/transfer.h"

#define NOBODY 65534

/* NULL, with errno set, on failure. */
static void *map_file(int fd, int protection, size_t *bytes)
{
	struct stat file;
	void *base;

	if (fd < 0 || fstat(fd, &file))
		return NULL;
	*bytes = file.st_size;
	base = mmap(NULL, *bytes, protection, MAP_SHARED, fd, 0);
	return base == MAP_FAILED ? NULL : base;
}

/* Leaves the terminal too. Capabilities are dropped apart, as a user other than root keeps them. */
static int give_up_privileges(void)
{
	const struct __user_cap_header_struct self = { .version = _LINUX_CAPABILITY_VERSION_3 };
	const struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };
	const pid_t parent = getppid();

	if (!geteuid() && (setgroups(0, NULL) || setresgid(NOBODY, NOBODY, NOBODY) ||
			   setresuid(NOBODY, NOBODY, NOBODY)))
		return -1;
	if (syscall(SYS_capset, &self, none) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    setsid() < 0)
		return -1;
	/* A change of user cancels the signal that `update` asked for. */
	return prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent ? -1 : 0;
}

static void fetch(struct fetch_job *job)
{
	size_t bytes = 0;
	/* Only root may be able to read it. */
	void *authorities =
		*job->ca_file ? map_file(open(job->ca_file, O_RDONLY), PROT_READ, &bytes) : NULL;

	if (*job->ca_file && !authorities)
		give_up(job, "cannot read its ca-file %.300s: %m", job->ca_file);
	else if (give_up_privileges())
		give_up(job, "cannot become the user %d for the download: %m", NOBODY);
	else
		job->outcome = transfer_run(job, authorities, bytes);
}

int main(void)
{
	size_t bytes = 0;
	struct fetch_job *job = map_file(STDIN_FILENO, PROT_READ | PROT_WRITE, &bytes);

	if (!job || bytes != sizeof(*job)) {
		fputs(FETCH_PROGRAM ": only `bloomwall update` of the same version runs this\n",
		      stderr);
		return 2;
	}
	fetch(job);
	/* No exit handler may run beside a resolver's thread. */
	_exit(0);
}
