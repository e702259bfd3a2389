// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "base/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"

#define NOBODY 65534

union one_fd {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(int))];
};

ssize_t send_with_fd(int socket, const void *bytes, size_t size, int fd)
{
	union one_fd control = { .bytes = { 0 } };
	struct iovec part = { (void *)bytes, size };
	struct msghdr message = { .msg_iov = &part, .msg_iovlen = 1 };

	if (fd >= 0) {
		control.header = (struct cmsghdr){ .cmsg_len = CMSG_LEN(sizeof(fd)),
						   .cmsg_level = SOL_SOCKET,
						   .cmsg_type = SCM_RIGHTS };
		memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
		message.msg_control = &control;
		message.msg_controllen = sizeof(control);
	}
	return sendmsg(socket, &message, MSG_NOSIGNAL);
}

ssize_t receive_with_fd(int socket, void *bytes, size_t size, int *fd)
{
	union one_fd control = { .bytes = { 0 } };
	struct iovec part = { bytes, size };
	struct msghdr message = { .msg_iov = &part,
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = fd ? CMSG_LEN(sizeof(*fd)) : 0 };
	const ssize_t received = recvmsg(socket, &message, MSG_CMSG_CLOEXEC);

	if (fd)
		*fd = -1;
	if (fd && control.header.cmsg_type == SCM_RIGHTS)
		memcpy(fd, CMSG_DATA(&control.header), sizeof(*fd));
	return received;
}

/* The pool's first message is an errno, or 0 once it is ready. */
static void greet(int socket, int error)
{
	send_with_fd(socket, &error, sizeof(error), -1);
}

static void __attribute__((noreturn)) become_pool(int socket, const char *path, const char *name)
{
	const int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	if (null >= 0 && dup2(socket, STDIN_FILENO) >= 0 && dup2(null, STDOUT_FILENO) >= 0 &&
	    dup2(null, STDERR_FILENO) >= 0 &&
	    !close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC))
		execl(path, name, NULL);
	greet(socket, errno);
	_exit(1);
}

int workers_start(struct worker_pool *pool, const char *path, const char *name)
{
	int ends[2], error = ECHILD;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return -1;
	*pool = (struct worker_pool){ .pid = fork(), .socket = ends[0] };
	if (!pool->pid)
		become_pool(ends[1], path, name);
	if (pool->pid < 0)
		error = errno;
	close(ends[1]);
	receive_with_fd(pool->socket, &error, sizeof(error), NULL);
	if (!error)
		return 0;
	workers_stop(pool);
	errno = error;
	return -1;
}

int worker_open(const struct worker_pool *pool, int type)
{
	AUTO_CLOSE int theirs = -1;
	int ends[2];

	if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends))
		return -1;
	theirs = ends[1];
	if (send_with_fd(pool->socket, "", 1, theirs) > 0)
		return ends[0];
	close(ends[0]);
	return -1;
}

void workers_stop(struct worker_pool *pool)
{
	if (!pool->pid)
		return;
	close(pool->socket);
	if (pool->pid > 0 && !kill(pool->pid, SIGKILL))
		waitpid(pool->pid, NULL, 0);
	*pool = (struct worker_pool){ 0 };
}

static int end_with(pid_t parent)
{
	return prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent ? -1 : 0;
}

/* It also leaves the terminal. capset() is for a user other than root who has capabilities. */
static int give_up_privileges(void)
{
	const struct __user_cap_header_struct self = { .version = _LINUX_CAPABILITY_VERSION_3 };
	const struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };
	const pid_t parent = getppid();

	if (!geteuid() && (setgroups(0, NULL) || setresgid(NOBODY, NOBODY, NOBODY) ||
			   setresuid(NOBODY, NOBODY, NOBODY)))
		return -1;
	/* Not dumpable, so that no worker can read another's keys. */
	if (syscall(SYS_capset, &self, none) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_DUMPABLE, 0) || setsid() < 0 || chdir("/"))
		return -1;
	return end_with(parent);
}

void workers_serve(void (*work)(int socket))
{
	const pid_t pool = getpid();
	int socket;
	char byte;

	if (getsockopt(STDIN_FILENO, SOL_SOCKET, SO_TYPE, &socket, &(socklen_t){ sizeof(socket) }))
		return;
	if (give_up_privileges()) {
		greet(STDIN_FILENO, errno ?: ECHILD);
		_exit(1);
	}
	greet(STDIN_FILENO, 0);
	signal(SIGCHLD, SIG_IGN);
	while (receive_with_fd(STDIN_FILENO, &byte, 1, &socket) > 0) {
		if (!fork()) {
			if (!end_with(pool) && dup2(STDOUT_FILENO, STDIN_FILENO) >= 0)
				work(socket);
			/* No exit handler may run beside a resolver's thread. */
			_exit(0);
		}
		close(socket);
	}
	_exit(0);
}
