// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/section.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "config/settings.h"
#include "config/text.h"
#include "feeds/feed.h"
#include "feeds/store.h"
#include "generations/confirmed.h"
#include "policy/allowlist.h"
#include "policy/guard.h"

#define CHUNK_BYTES (64 << 10)

/* By content: a file's times are too coarse to show two writes in a row. */
static bool add_file(uint64_t *digest, const struct list *file)
{
	AUTO_CLOSE const int fd = open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	AUTO_FREE char *chunk = must(malloc(CHUNK_BYTES));
	struct stat status;
	ssize_t size;

	if (fd < 0 || fstat(fd, &status))
		return false;
	if (!S_ISREG(status.st_mode))
		return !strcmp(file->path, "/dev/null");
	*digest = XXH3_64bits_withSeed(file->name, strlen(file->name), *digest);
	while ((size = read(fd, chunk, CHUNK_BYTES)) > 0)
		*digest = XXH3_64bits_withSeed(chunk, size, *digest);
	return !size;
}

static bool add_files(uint64_t *digest, const struct config_list *source)
{
	struct error unheard = { 0 };
	const char *const *path;
	bool whole = true;

	vec_for_each(path, &source->files) {
		AUTO_FREE char *argument = must_printf("%s=%s", source->name, *path);
		AUTO_LISTS struct vec files = { 0 };
		const struct list *file;

		whole = whole && !lists_expand(&files, argument, &unheard);
		vec_for_each(file, &files)
			whole = whole && add_file(digest, file);
	}
	return whole;
}

/* A digest of how @source is read, by which release, and of its files; or 0 if one is missing. */
static uint64_t source_inputs(const struct config_list *source)
{
	AUTO_FREE char *reading = list_settings_text(source, SETTING_READ);
	uint64_t digest;

	must_append(&reading, BLOOMWALL_VERSION);
	digest = XXH3_64bits(reading, strlen(reading));
	if (source->read.asn_list &&
	    !add_file(&digest, &(struct list){ .path = (char *)source->read.asn_list }))
		return 0;
	return add_files(&digest, source) ? digest : 0;
}

/*
 * What is stored with each list of a section. It takes in the digests of all of them, so that a
 * file which joins or leaves a directory makes every one stale.
 */
static uint64_t noted_inputs(uint64_t inputs, const struct vec *lists, const char *name)
{
	return inputs ? inputs ^ held_lists_digest(lists, name) : 0;
}

static bool is_read_from(const struct config_list *source, uint64_t inputs, const struct vec *lists,
			 struct shelf *shelf)
{
	const uint64_t noted = noted_inputs(inputs, lists, source->name);
	AUTO_FREE char *stated = list_settings_text(source, 0);
	const struct held_list *held;
	bool found = false;

	vec_for_each(held, lists) {
		if (!name_is_under(held->name, source->name))
			continue;
		if (!noted || strcmp(held->settings, stated) != 0 ||
		    shelf_inputs(shelf, held) != noted)
			return false;
		found = true;
	}
	return found;
}

void section_of_allow_files(struct config_list *source, const struct config *config)
{
	AUTO_FREE char *stated = must(strdup(ALLOW_FILES_SETTINGS));
	const char *const *path;

	*source = (struct config_list){ .name = ALLOW_FILES, .enabled = true };
	vec_for_each(path, &config->allows)
		must_append(&stated, "file=%s\n", *path);
	list_settings_apply(source, stated);
}

static bool is_allow_files(const struct config_list *source)
{
	return !strcmp(source->name, ALLOW_FILES);
}

bool occasion_is_unattended(enum occasion occasion)
{
	return occasion == OCCASION_START || occasion == OCCASION_TIMER;
}

static int read_lists(struct vec *lists, const struct section *section, enum version_kind kind,
		      struct error *error)
{
	const struct config_list *source = section->source;
	struct list *list;

	if (is_allow_files(source))
		return allowlist_read_files(lists, &source->files, error);
	if (!config_list_is_feed(source))
		return config_list_read_files(lists, source, section->force, error);
	list = vec_push(lists, struct list);
	*list = (struct list){ 0 };
	return feed_read(list, source, kind == VERSION_LOCAL ? FEED_ACCEPTED : FEED_CANDIDATE,
			 section->force, error);
}

static bool reads_the_same(const struct config_list *source, const struct vec *lists)
{
	AUTO_FREE char *stated = list_settings_text(source, 0);
	AUTO_LISTS struct vec fresh = { 0 };
	const struct list *list;
	uint64_t digest = 0;

	if (read_lists(&fresh, &(struct section){ .source = source }, VERSION_LOCAL,
		       &(struct error){ 0 }))
		return false;
	vec_for_each(list, &fresh)
		digest += guard_describe(list).digest;
	return digest == held_lists_digest(lists, source->name) &&
	       !strcmp(held_lists_find_under(lists, source->name)->settings, stated);
}

/* A trial may have read the same entries last, and left other inputs on record. */
bool section_is_current(const struct config_list *source, const struct vec *lists,
			struct shelf *shelf)
{
	return is_read_from(source, source_inputs(source), lists, shelf) ||
	       reads_the_same(source, lists);
}

/*
 * What the guard compares a list with. For a file with no held version, that is a list of the same
 * name that was given by hand.
 */
static const struct held_list *predecessor(const struct section *section,
					   const struct change *change, const char *name)
{
	const struct held_list *held = held_lists_find(&section->versions[VERSION_HELD], name);

	if (!config_list_is_feed(section->source))
		return held ?: held_lists_find(&change->old.generation.lists, name);
	return held_lists_find(&section->versions[VERSION_LOCAL], name) ?: held;
}

/* A file of an allowlist that is gone from its directory counts as emptied. */
static int judge_vanished(const struct section *section, const struct vec *version,
			  const struct guard_terms *terms, const char *stated, struct error *error)
{
	const struct held_list *before, *now;
	bool is_empty = true;

	if (!section->source->options.allowlist || !terms->is_unattended)
		return 0;
	vec_for_each(now, version)
		is_empty &= !now->count;
	vec_for_each(before, &section->versions[VERSION_HELD]) {
		struct held_list emptied = *before;

		emptied.count = 0;
		if (!held_lists_find(version, before->name) &&
		    (is_empty || !strcmp(before->settings, stated)) &&
		    guard_judge_count(&emptied, before, terms, error))
			return -1;
	}
	return 0;
}

static int judge(struct section *section, const struct change *change, enum occasion occasion,
		 enum version_kind kind, const struct vec *lists, struct error *error)
{
	const struct config_list *source = section->source;
	const bool is_copy = config_list_is_feed(source) && kind == VERSION_LOCAL;
	AUTO_FREE char *stated = list_settings_text(source, 0);
	struct guard_terms terms = { source->guard, source->name, section->force,
				     occasion_is_unattended(occasion) };
	struct vec *version = &section->versions[kind];
	const struct list *list;
	int result = 0;

	terms.force |= is_allow_files(source) && !terms.is_unattended;
	vec_for_each(list, lists) {
		const struct held_list *before = predecessor(section, change, list->name);
		struct held_list held;

		/* A copy was accepted once, even if the record of that is gone. */
		terms.force |= is_copy && !(before && before->digest);
		if (guard_judge(list, before, &terms, &held, error))
			result = -1;
		held.settings = stated;
		held_lists_add(version, &held);
	}
	if (result)
		return -1;
	return judge_vanished(section, version, &terms, stated, error);
}

static int read_version(struct section *section, struct change *change, enum occasion occasion,
			enum version_kind kind, uint64_t inputs, struct error *error)
{
	const char *name = section->source->name;
	const struct vec *version = &section->versions[kind];
	struct shelf *shelf = &change->old.shelf;
	AUTO_VEC struct vec lists = { 0 };
	const int unread = read_lists(&lists, section, kind, error);
	const struct held_list *held;

	vec_append(&shelf->owned, lists.items, lists.count, sizeof(struct list));
	if (unread || judge(section, change, occasion, kind, &lists, error))
		return -1;
	if (change->declines_edits && !config_list_is_feed(section->source))
		decline_lists(&(struct generation){ .lists = *version }, &change->next, error);
	if (occasion != OCCASION_LOAD && !section->resumes &&
	    lists_are_declined(version, &change->next, name))
		return error_fail(
			error,
			"this version of %s was tried and not confirmed; mend it, or run `bloomwall load`",
			name);
	vec_for_each(held, version)
		shelf_add(shelf, held->digest, lists_find(&lists, held->name),
			  noted_inputs(inputs, version, name));
	return 0;
}

void section_refuse(struct section *section, enum version_kind kind, const char *cause)
{
	held_lists_free(&section->versions[kind]);
	free(section->failure);
	section->failure = must(strdup(cause));
	section->local_has_failed |= kind == VERSION_LOCAL;
}

/* Fills the held version, and finds out whether the section stays as it is. */
static void recall_held(struct section *section, struct change *change, enum occasion occasion)
{
	struct vec *version = &section->versions[VERSION_HELD];
	uint32_t staying = HELD_BY_HAND | HELD_ROLLED_BACK;
	struct held_list *held;

	/* Except for the timer, loading the configured lists puts `allow` keys over --allow. */
	if (is_allow_files(section->source) && occasion != OCCASION_TIMER &&
	    !change->request.allowlist && !change->next.by_hand)
		staying &= ~HELD_BY_HAND;
	held_lists_add_under(version, &change->next.lists, section->source->name);
	vec_for_each(held, version) {
		if (section->resumes)
			held->flags &= ~HELD_ROLLED_BACK;
		section->stays |= held->flags & staying;
	}
	vec_for_each(held, version)
		if (!section->stays && shelf_has(&change->old.shelf, held))
			held->flags &= ~HELD_LEFT_OUT;
}

/* Only `update` looks again at a download that has been refused. */
static bool has_download(const struct config_list *feed, enum occasion occasion)
{
	const bool retries = occasion == OCCASION_UPDATE || occasion == OCCASION_TIMER;

	return feed_has(feed, FEED_CANDIDATE) && !feed_is_expired(feed, FEED_CANDIDATE) &&
	       (retries || !store_has_failed(feed, STEP_LOAD));
}

void section_read(struct section *section, struct change *change, enum occasion occasion,
		  struct error *error)
{
	const struct config_list *source = section->source;
	const bool is_feed = config_list_is_feed(source);
	const bool downloaded = is_feed && has_download(source, occasion);
	const bool was_rolled_back =
		held_lists_have(&change->next.lists, source->name, HELD_ROLLED_BACK);
	uint64_t inputs;

	recall_held(section, change, occasion);
	section->ceiling = VERSION_DOWNLOAD;
	if (section->stays)
		return;
	inputs = source_inputs(source);
	if ((!is_feed || feed_has(source, FEED_ACCEPTED)) &&
	    (was_rolled_back ||
	     !is_read_from(source, inputs, &section->versions[VERSION_HELD], &change->old.shelf))) {
		/* A damaged copy is not reported if a download is about to replace it. */
		struct error unheard = { 0 };
		struct error *of_copy = downloaded ? &unheard : error;

		if (read_version(section, change, occasion, VERSION_LOCAL, inputs, of_copy))
			section_refuse(section, VERSION_LOCAL, of_copy->cause);
	}
	if (!downloaded)
		return;
	if (read_version(section, change, occasion, VERSION_DOWNLOAD, inputs, error)) {
		section_refuse(section, VERSION_DOWNLOAD, error->cause);
		return;
	}
	free(section->failure);
	section->failure = NULL;
	section->local_has_failed = false;
}

enum version_kind section_version(const struct section *section)
{
	enum version_kind kind = section->ceiling;

	while (kind != VERSION_HELD && !section->versions[kind].count)
		kind--;
	return kind;
}

void section_free(struct section *section)
{
	for (enum version_kind kind = 0; kind < VERSIONS; kind++)
		held_lists_free(&section->versions[kind]);
	free(section->failure);
}
