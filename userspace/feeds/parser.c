// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "feeds/parser.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/worker.h"
#include "config/settings.h"
#include "config/text.h"
#include "feeds/parsed.h"
#include "feeds/secrets.h"

#define PARSER_NAME "bloomwall-parse"
/* For a copy that was accepted: a slow boot must not lose it to a short timeout. */
#define COPY_SECONDS_MIN 600

/* The worker gets this with the download's descriptor, and then "name=value" lines of settings. */
struct parse_job {
	char name[PATH_MAX];
	char section[BW_NAME_BYTES];
	bool force;
	bool allows;
	bool as_numbers;
};

static void take_settings(struct config_list *feed, FILE *from)
{
	AUTO_FREE char *lines = NULL;
	size_t capacity = 0;

	if (getdelim(&lines, &capacity, '\0', from) > 0)
		list_settings_apply(feed, lines);
}

/* The worker's notices go back to the command, one a line. */
struct collector {
	struct error error;
	struct parse_outcome outcome;
};

static void collect(struct error *error, enum notice notice, const char *text)
{
	struct parse_outcome *outcome = &((struct collector *)error)->outcome;
	AUTO_FREE char *line = text_escape(text, strlen(text));
	const size_t used = strlen(outcome->messages);

	(void)notice;
	snprintf(outcome->messages + used, sizeof(outcome->messages) - used, "%s\n", line);
}

static void parse(int socket)
{
	struct collector collector = { .error.listen = collect };
	struct config_list feed = { 0 };
	struct parse_job job;
	struct list list = { .path = job.name };
	int download;

	if (receive_with_fd(socket, &job, sizeof(job), &download) != sizeof(job) ||
	    dup2(download, STDIN_FILENO) < 0 || setrlimit(RLIMIT_NPROC, &(struct rlimit){ 0, 0 }))
		return;
	take_settings(&feed, must(fdopen(socket, "r")));
	feed.read.force = job.force;
	feed.read.allows = job.allows;
	feed.read.as_numbers = job.as_numbers;
	memcpy(feed.read.section, job.section, sizeof(job.section));
	collector.outcome.refused = !!list_read(&list, "-", &feed.read, NULL, &collector.error);
	parsed_send(socket, &list, &collector.outcome);
}

/* The pool is this same program, so that it is always there and of the same version. */
static void __attribute__((constructor)) serve_if_parser(void)
{
	if (strcmp(program_invocation_name, PARSER_NAME) != 0)
		return;
	workers_serve(parse);
	_exit(EXIT_ERROR);
}

/* The worker gets the AS numbers themselves, and never a path or a URL. */
static char *job_settings(const struct config_list *feed, const struct read_options *how)
{
	const struct stated_setting *each;
	char *lines = must(strdup(""));

	vec_for_each(each, &feed->stated)
		if (!how->as_numbers && each->setting->traits & SETTING_READ &&
		    strncmp(each->setting->name, "asn", strlen("asn")) != 0)
			must_append(&lines, "%s=%s\n", each->setting->name, each->value);
	if (how->asn)
		must_append(&lines, "asn=%s\n", how->asn);
	return lines;
}

/* Returns the socket that the answer will come from, or -1 with errno set. */
static int submit(const char *lines, const struct parse_job *job, int download)
{
	static struct worker_pool pool;
	AUTO_CLOSE int socket = -1;

	if (!pool.pid && workers_start(&pool, "/proc/self/exe", PARSER_NAME))
		return -1;
	socket = worker_open(&pool, SOCK_STREAM);
	if (socket < 0 || send_with_fd(socket, job, sizeof(*job), download) < 0 ||
	    send_with_fd(socket, lines, strlen(lines), -1) < 0 || shutdown(socket, SHUT_WR))
		return -1;
	return fcntl(socket, F_DUPFD_CLOEXEC, 0);
}

static void relay(const struct config_list *feed, struct parse_outcome *outcome,
		  struct error *error)
{
	char *messages = outcome->messages;

	for (char *line; (line = strsep(&messages, "\n"));) {
		secrets_hide(feed, line);
		if (*line)
			error_note(error, outcome->refused ? NOTICE_FAILURE : NOTICE_WARNING, "%s",
				   line);
	}
}

int parser_read(struct list *list, const struct config_list *feed, const struct read_options *how,
		const char *path, const char *download_name, struct error *error)
{
	const uint64_t timeout = howmany(feed->timeout, BW_SECOND);
	const unsigned int seconds = download_name ? timeout : MAX(timeout, COPY_SECONDS_MIN);
	const char *const name = download_name ?: path;
	AUTO_CLOSE const int download = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct parse_job job = { .force = how->force,
				 .allows = feed->options.allowlist,
				 .as_numbers = how->as_numbers };
	AUTO_FREE char *lines = job_settings(feed, how);
	struct parse_outcome outcome;
	AUTO_CLOSE int socket = -1;

	if (download < 0)
		return error_fail(error, "cannot read %s: %m", path);
	snprintf(job.name, sizeof(job.name), "%s", name);
	memcpy(job.section, feed->read.section, sizeof(job.section));
	socket = submit(lines, &job, download);
	if (socket < 0)
		return error_fail(error, "cannot start an unprivileged reader for %s: %m", name);
	if (!parsed_receive(socket, seconds, how->text || how->as_numbers, list, &outcome))
		return error_fail(
			error,
			"%s: its reader crashed, ran out of memory or time (%u s; see `timeout`), or gave nonsense",
			name, seconds);
	if (outcome.refused && !*outcome.messages)
		return error_fail(error, "%s is refused", name);
	relay(feed, &outcome, error);
	return outcome.refused ? -1 : 0;
}
