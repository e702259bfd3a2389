// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "feeds/download.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/message.h"
#include "feeds/store.h"
#include "lists/guard.h"

#define DOWNLOADS_AT_ONCE 16

_Static_assert(CONFIG_LINE_BYTES <= FETCH_URL_BYTES, "no URL may be cut short");

/* Without a @feed, it is free. */
struct download {
	const struct config_list *feed;
	struct replacement copy;
	struct fetch_job *job;
	pid_t fetcher;
};

/* Beside the command in the build tree, and under libexec once installed. */
static char *find_fetcher(void)
{
	AUTO_FREE char *command = realpath("/proc/self/exe", NULL);
	const char *folder = command ? dirname(command) : "/usr/sbin";
	char *beside = must_printf("%s/" FETCH_PROGRAM, folder);

	if (!access(beside, X_OK))
		return beside;
	free(beside);
	return must_printf("%s/../libexec/bloomwall/" FETCH_PROGRAM, folder);
}

/* The fetcher shares the lock on the unfinished copy, so it must not outlive a killed update. */
static void __attribute__((noreturn))
become_fetcher(struct download *download, int job_fd, pid_t parent)
{
	char *program = find_fetcher();

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() == parent && dup2(job_fd, STDIN_FILENO) >= 0 &&
	    dup2(fileno(download->copy.stream), STDOUT_FILENO) >= 0)
		execl(program, FETCH_PROGRAM, NULL);
	snprintf(download->job->failure, sizeof(download->job->failure), "cannot run %s: %m",
		 program);
	_exit(EXIT_ERROR);
}

static void describe_job(struct fetch_job *job, const struct config_list *feed)
{
	snprintf(job->url, sizeof(job->url), "%s", *(const char **)feed->urls.items);
	snprintf(job->ca_file, sizeof(job->ca_file), "%s", feed->ca_file ?: "");
	job->milliseconds = feed->timeout / 1000000 ?: 1;
	job->max_bytes = feed->max_bytes;
	/* A copy that failed to load may be damaged, which a 304 would never mend. */
	if (!feed->read.force && !store_has_failed(feed, STEP_LOAD))
		job->validators = store_validators(feed);
}

/* Returns 0, or -1 with errno set. */
static int start(struct download *download)
{
	AUTO_FREE char *path = store_copy_path(download->feed);
	AUTO_CLOSE const int job_fd = memfd_create("fetch", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	const pid_t parent = getpid();
	struct fetch_job *job;

	if (job_fd < 0 || ftruncate(job_fd, sizeof(*job)) ||
	    fcntl(job_fd, F_ADD_SEALS, F_SEAL_SHRINK) || store_prepare(download->feed) ||
	    replacement_open(&download->copy, path, 0600))
		return -1;
	job = mmap(NULL, sizeof(*job), PROT_READ | PROT_WRITE, MAP_SHARED, job_fd, 0);
	if (job == MAP_FAILED)
		return -1;
	download->job = job;
	describe_job(job, download->feed);
	download->fetcher = fork();
	if (!download->fetcher)
		become_fetcher(download, job_fd, parent);
	return download->fetcher < 0 ? -1 : 0;
}

int feed_read(struct list *list, const struct config_list *feed, const char *path, bool force)
{
	struct read_options how = feed->read;

	how.force = force;
	memcpy(list->name, feed->name, sizeof(feed->name));
	list->options = feed->options;
	list->path = list->path ?: must(strdup(path));
	return list_read(list, path, &how, NULL);
}

/* A copy that no longer reads has nothing to protect. */
static int guard_against_copy(const struct download *download, const struct list *fresh)
{
	__attribute__((cleanup(list_free))) struct list old = { 0 };

	if (download->feed->read.force || access(download->copy.path, F_OK) ||
	    feed_read(&old, download->feed, download->copy.path, store_is_forced(download->feed)))
		return 0;
	return guard_check(fresh, list_count(&old), &old);
}

static int adopt(struct download *download)
{
	const struct config_list *feed = download->feed;
	__attribute__((cleanup(list_free))) struct list fresh = {
		.path = must_printf("the download of %s", feed->name),
	};

	if (feed_read(&fresh, feed, download->copy.temporary, feed->read.force) ||
	    guard_against_copy(download, &fresh))
		return -1;
	if (feed->read.force && store_set_forced(feed, true))
		return -1;
	if (replacement_commit(&download->copy, true))
		return fail("cannot store the download of %s: %m", feed->name);
	if (!feed->read.force)
		store_set_forced(feed, false);
	report("%s: fetched %" PRIu64 " entr%s", feed->name, list_count(&fresh),
	       list_count(&fresh) == 1 ? "y" : "ies");
	return 0;
}

static int judge(struct download *download)
{
	const struct fetch_job *job = download->job;
	const char *name = download->feed->name;

	if (job->outcome == FETCH_FAILED)
		return fail("cannot fetch %s: %.*s", name, (int)sizeof(job->failure),
			    *job->failure ? job->failure : FETCH_PROGRAM " ended early");
	if (job->outcome == FETCH_UNCHANGED)
		report("%s: unchanged", name);
	else if (adopt(download))
		return -1;
	return store_confirm(download->feed, &job->validators);
}

/* Notes the @verdict, and frees the download. */
static int finish(struct download *download, int verdict)
{
	const int result = store_note(download->feed, STEP_FETCH, verdict);
	const time_t fresh = store_health(download->feed).fresh;

	if (result && fresh)
		say("%s keeps its last good copy", download->feed->name);
	replacement_abandon(&download->copy);
	if (download->job)
		munmap(download->job, sizeof(*download->job));
	*download = (struct download){ 0 };
	return result;
}

/* Waits for one fetcher, and returns its download; or NULL if none is running. */
static struct download *next_done(struct download *downloads)
{
	for (pid_t pid; (pid = wait(NULL)) > 0;)
		for (size_t i = 0; i < DOWNLOADS_AT_ONCE; i++)
			if (downloads[i].fetcher == pid)
				return &downloads[i];
	return NULL;
}

int feeds_download(const struct config *config)
{
	struct download downloads[DOWNLOADS_AT_ONCE] = { 0 }, *download;
	const struct config_list *feed;
	int result = 0;

	signal(SIGCHLD, SIG_DFL); /* if it came ignored, wait() would name no child */
	vec_for_each(feed, &config->lists) {
		if (!feed->urls.count)
			continue;
		for (download = downloads; download->feed;) {
			if (++download < downloads + DOWNLOADS_AT_ONCE)
				continue;
			download = must(next_done(downloads));
			result |= finish(download, judge(download));
		}
		*download = (struct download){ .feed = feed };
		if (start(download))
			result |= finish(download,
					 fail("cannot start the download of %s: %m", feed->name));
	}
	while ((download = next_done(downloads)))
		result |= finish(download, judge(download));
	return result;
}
