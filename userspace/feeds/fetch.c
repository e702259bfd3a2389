// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* feeds_fetch(): which requests to make, and what their answers mean for each list. */
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/units.h"
#include "feeds/download.h"
#include "feeds/resource.h"
#include "feeds/secrets.h"
#include "feeds/store.h"

#define DOWNLOADS_AT_ONCE 16
#define POLL_MILLISECONDS 1000

_Static_assert(CONFIG_LINE_BYTES <= FETCH_URL_BYTES, "no URL may be cut short");

/* Without a @resource, it is free. */
struct request {
	const struct resource *resource;
	const struct subscriber *basis; /* whose file a 304 stands for, or NULL */
	time_t started;
	char *path;
	struct download download;
};

struct round {
	const struct config *config;
	const struct fetch_request *wanted;
	struct worker_pool pool;
	struct request requests[DOWNLOADS_AT_ONCE];
	struct progress {
		bool answered, failed;
		time_t due;
	} * progress; /* for each list */
};

static struct progress *progress_of(const struct round *round, const struct subscriber *subscriber)
{
	return &round->progress[subscriber->source.feed -
				(const struct config_list *)round->config->lists.items];
}

static void note_failure(struct round *round, const struct subscriber *subscriber,
			 struct request_log log, struct error *error)
{
	store_note(subscriber->source.feed, STEP_FETCH, error->cause);
	progress_of(round, subscriber)->failed = true;
	log.failing = true;
	request_log_write(subscriber->source, &log, error);
}

static void fail_subscriber(struct round *round, const struct subscriber *subscriber,
			    struct request_log log, const char *reason, struct error *error)
{
	const struct feed_source source = subscriber->source;
	AUTO_FREE char *shown = must(strdup(reason));

	secrets_hide(source.feed, shown);
	if (source.feed->urls.count > 1)
		error_set(error, "cannot fetch %s (url %zu): %s", source.feed->name,
			  source.index + 1, shown);
	else
		error_set(error, "cannot fetch %s: %s", source.feed->name, shown);
	note_failure(round, subscriber, log, error);
}

/* Each list has a max-size of its own. */
static void give(struct round *round, const struct subscriber *subscriber, const char *path,
		 time_t modified, const struct request_log *log, struct error *error)
{
	const uint64_t most = subscriber->source.feed->max_bytes;
	AUTO_FREE char *too_large =
		must_printf("the download is over its max-size of %" PRIu64 " bytes", most);
	struct request_log own = subscriber->log;
	struct stat file;

	own.asked = log->asked;
	if (!stat(path, &file) && (uint64_t)file.st_size > most)
		fail_subscriber(round, subscriber, own, too_large, error);
	else if (copy_offer(subscriber->source, path, modified, log, error))
		note_failure(round, subscriber, own, error);
	else
		progress_of(round, subscriber)->answered = true;
}

static void finish_subscriber(struct round *round, const struct request *request,
			      const struct subscriber *subscriber, const char *path,
			      struct error *error)
{
	const struct fetch_result *result = &request->download.result;
	struct request_log log = subscriber->log;

	/* A request that never left, as before the network is up, uses up no interval. */
	if (result->asked || !*result->failure) {
		log.asked = request->started;
		log.retry_at = retry_time(result->retry_after);
	}
	if (*result->failure) {
		fail_subscriber(round, subscriber, log, result->failure, error);
		return;
	}
	log.answered = time(NULL);
	log.validators = result->validators;
	log.failing = false;
	/* Some stores date all their files at the epoch. */
	give(round, subscriber, path, result->modified > 86400 ? result->modified : 0, &log, error);
}

static void finish(struct round *round, struct request *request, struct error *error)
{
	struct fetch_result *result = &request->download.result;
	const struct subscriber *subscriber;

	download_close(&request->download, error);
	if (result->outcome == FETCH_UNCHANGED && !request->basis)
		give_up(result, "the server answered with HTTP status 304");
	resource_for_each(subscriber, request->resource) {
		AUTO_FREE char *unchanged = request->basis && result->outcome == FETCH_UNCHANGED ?
						    copy_newest_path(request->basis->source) :
						    NULL;

		finish_subscriber(round, request, subscriber, unchanged ?: request->path, error);
	}
	unlink(request->path);
	free(request->path);
	*request = (struct request){ 0 };
}

/* A copy that failed to load may be damaged, which a 304 would never mend. */
static bool needs_whole(const struct config_list *feed)
{
	return feed->read.force ||
	       (store_has_failed(feed, STEP_LOAD) && !feed_has(feed, FEED_CANDIDATE));
}

/* The request is noted before it is made, so that it counts although this process is killed. */
static bool start(struct round *round, struct request *request, struct error *error)
{
	const struct feed_source first = request->resource->subscribers->source;
	AUTO_FREE char *name = must_printf(".download.%zu", first.index + 1), *problem = NULL;
	struct fetch_job job = { .milliseconds = 1 };
	const struct subscriber *subscriber;
	uint64_t max_bytes = 0;

	request->started = time(NULL);
	request->path = store_path(first.feed->name, name);
	request->basis = resource_freshest(request->resource);
	resource_for_each(subscriber, request->resource) {
		const struct config_list *feed = subscriber->source.feed;
		struct request_log log = subscriber->log;

		job.milliseconds = MAX(job.milliseconds, feed->timeout / 1000000);
		max_bytes = MAX(max_bytes, feed->max_bytes);
		if (needs_whole(feed))
			request->basis = NULL;
		log.asked = request->started;
		if (request_log_write(subscriber->source, &log, error) && !problem)
			problem = must(strdup(error->cause));
	}
	snprintf(job.url, sizeof(job.url), "%s", source_url(first));
	if (request->basis)
		job.validators = request->basis->log.validators;
	if (!problem && source_header_file(first))
		problem = headers_read(source_header_file(first), job.headers);
	if (!problem)
		return download_start(&request->download, &round->pool, &job, first.feed->ca_file,
				      request->path, max_bytes);
	request->download = (struct download){ .channel = -1, .file = -1 };
	give_up(&request->download.result, "%s", problem);
	return false;
}

/* Serves the downloads until at most @most are running. Returns a free request, if there is one. */
static struct request *wait_for(struct round *round, size_t most, struct error *error)
{
	for (;;) {
		struct pollfd channels[DOWNLOADS_AT_ONCE];
		struct request *idle = NULL;
		size_t running = 0;

		for (size_t i = 0; i < DOWNLOADS_AT_ONCE; i++) {
			struct request *request = &round->requests[i];

			channels[i] =
				(struct pollfd){ request->resource ? request->download.channel : -1,
						 POLLIN, 0 };
			running += !!request->resource;
			idle = request->resource ? idle : request;
		}
		if (running <= most)
			return idle;
		poll(channels, DOWNLOADS_AT_ONCE, POLL_MILLISECONDS);
		for (size_t i = 0; i < DOWNLOADS_AT_ONCE; i++) {
			struct request *request = &round->requests[i];

			if (request->resource &&
			    (channels[i].revents || bw_now() >= request->download.deadline) &&
			    !download_step(&request->download, error))
				finish(round, request, error);
		}
	}
}

static bool is_named(const struct resource *resource, const struct vec *names)
{
	const struct subscriber *subscriber;

	resource_for_each(subscriber, resource)
		if (strings_include(names, subscriber->source.feed->name))
			return true;
	return false;
}

/* A list that is new to a URL takes another's copy, and need not wait for the next request. */
static void pass_over(struct round *round, const struct resource *resource, time_t due,
		      struct error *error)
{
	const struct subscriber *subscriber, *freshest = resource_freshest(resource);
	AUTO_FREE char *path = freshest ? copy_newest_path(freshest->source) : NULL;

	resource_for_each(subscriber, resource) {
		if (freshest && !subscriber->log.copy_written.tv_sec && !subscriber->log.failing)
			give(round, subscriber, path, 0, &freshest->log, error);
		else
			progress_of(round, subscriber)->due = due;
	}
}

static void consider(struct round *round, const struct resource *resource, struct error *error)
{
	const time_t due = resource_due(resource, round->wanted->due);
	const bool named = round->wanted->names && round->wanted->names->count;
	struct request *request;

	if (named && !is_named(resource, round->wanted->names))
		return;
	if ((!named || round->wanted->due) && due > time(NULL)) {
		pass_over(round, resource, due, error);
		return;
	}
	request = wait_for(round, DOWNLOADS_AT_ONCE - 1, error);
	request->resource = resource;
	if (!start(round, request, error))
		finish(round, request, error);
}

static bool is_failing(const struct config_list *feed)
{
	for (size_t i = 0; i < feed->urls.count; i++)
		if (request_log_read((struct feed_source){ feed, i }).failing)
			return true;
	return false;
}

static int conclude(const struct fetch_request *wanted, const struct config_list *feed,
		    const struct progress *progress, struct error *error)
{
	AUTO_FREE char *waiting = NULL;

	if (progress->failed) {
		if (feed_has(feed, FEED_ACCEPTED))
			error_warn(error, "%s keeps its last good copy", feed->name);
		return -1;
	}
	if (!progress->answered && !progress->due)
		return 0;
	if (feed_has(feed, FEED_CANDIDATE) && feed_is_expired(feed, FEED_CANDIDATE)) {
		const uint64_t age = seconds_since(feed_changed(feed, FEED_CANDIDATE)) * BW_SECOND;
		AUTO_FREE char *failure =
			must_printf("the download of %s is %s old, which is past its max-age",
				    feed->name, duration_format(age).text);

		store_note(feed, STEP_FETCH, failure);
		return error_fail(error, "%s", failure);
	}
	if (!is_failing(feed))
		store_note(feed, STEP_FETCH, NULL);
	if (!wanted->tell || feed_has(feed, FEED_CANDIDATE))
		return 0;
	if (!progress->answered)
		waiting =
			must_printf("not due for %s",
				    duration_format(seconds_until(progress->due) * BW_SECOND).text);
	wanted->tell(feed, waiting ?: "unchanged");
	return 0;
}

int feeds_fetch(const struct config *config, const struct fetch_request *wanted,
		struct error *error)
{
	AUTO_FREE struct progress *progress =
		must_calloc(config->lists.count + 1, sizeof(*progress));
	struct round round = { .config = config, .wanted = wanted, .progress = progress };
	AUTO_VEC struct vec subscribers = { 0 }, resources = { 0 };
	const struct config_list *lists = config->lists.items;
	const struct resource *resource;
	int result = 0;

	resources_find(config, &subscribers, &resources);
	vec_for_each(resource, &resources)
		consider(&round, resource, error);
	wait_for(&round, 0, error);
	workers_stop(&round.pool);
	for (size_t i = 0; i < config->lists.count; i++)
		if (conclude(wanted, &lists[i], &progress[i], error))
			result = -1;
	return result;
}
