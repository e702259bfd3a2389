// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/section.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/message.h"
#include "feeds/feed.h"
#include "feeds/store.h"
#include "policy/guard.h"

#define CHUNK_BYTES (64 << 10)

/* By content: a file's times are too coarse to show two writes in a row. */
static bool add_file(uint64_t *digest, const struct list *member)
{
	AUTO_CLOSE const int fd = open(member->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	AUTO_FREE char *chunk = must(malloc(CHUNK_BYTES));
	struct stat file;
	ssize_t size;

	if (fd < 0 || fstat(fd, &file) || !S_ISREG(file.st_mode))
		return false;
	*digest = XXH3_64bits_withSeed(member->name, strlen(member->name), *digest);
	while ((size = read(fd, chunk, CHUNK_BYTES)) > 0)
		*digest = XXH3_64bits_withSeed(chunk, size, *digest);
	return !size;
}

static bool add_files(uint64_t *digest, const struct config_list *source)
{
	const bool was_muted = say_mute(true);
	const char *const *path;
	bool whole = true;

	vec_for_each(path, &source->files) {
		AUTO_FREE char *argument = must_printf("%s=%s", source->name, *path);
		AUTO_LISTS struct vec members = { 0 };
		const struct list *member;

		whole = whole && !lists_expand(&members, argument);
		vec_for_each(member, &members)
			whole = whole && add_file(digest, member);
	}
	say_mute(was_muted);
	return whole;
}

uint64_t config_inputs(const struct config *config)
{
	uint64_t digest = XXH3_64bits(config->text, strlen(config->text));
	const struct config_list *source;

	add_files(&digest, &(struct config_list){ .name = "allow", .files = config->allows });
	vec_for_each(source, &config->lists)
		add_files(&digest, source);
	return digest;
}

uint64_t section_inputs(const struct config_list *source)
{
	const uint64_t stamp = config_list_is_feed(source) ? feed_stamp(source) : 0;
	uint64_t digest = XXH3_64bits_withSeed(&stamp, sizeof(stamp), source->digest);

	return add_files(&digest, source) ? digest : 0;
}

void section_fail(struct section *section, const struct section_context *context)
{
	section->has_failed = true;
	if (!context->change->request.dry_run)
		store_note(section->source, STEP_LOAD, -1);
}

static void version_add(struct version *version, const struct list *list,
			const struct list_facts *facts)
{
	*vec_push(&version->lists, struct list) = *list;
	*vec_push(&version->facts, struct list_facts) = *facts;
}

const struct list *section_recall(const struct section_context *context,
				  const struct list_facts *facts)
{
	const struct list *list = saved_lists_find_whole(context->saved, facts);

	context->change->fresh.saved_is_current &= !!list;
	return list ?: saved_lists_find_whole(&context->change->embedded, facts);
}

static void recall_accepted(struct section *section, const struct section_context *context)
{
	struct version *version = &section->versions[VERSION_ACCEPTED];
	const struct list_facts *facts;
	bool whole = true;

	vec_for_each(facts, &context->accepted->lists) {
		const struct list *list;

		if (!name_is_under(facts->name, section->source->name) ||
		    (facts->flags & FACTS_BY_HAND && !context->keeps_by_hand))
			continue;
		section->is_by_hand |= !!(facts->flags & FACTS_BY_HAND);
		list = facts->flags & FACTS_LEFT_OUT ? NULL : section_recall(context, facts);
		if (list)
			version_add(version, list, facts);
		whole &= !!list;
	}
	version->is_usable = whole && version->lists.count;
}

static const struct list_facts *predecessor(const struct section *section,
					    const struct section_context *context, const char *name)
{
	const struct version *local = &section->versions[VERSION_LOCAL];
	const struct list_facts *facts = manifest_find(context->accepted, name);

	if (local->is_usable)
		return local->facts.items;
	if (facts && !(facts->flags & FACTS_BY_HAND))
		return facts;
	return config_list_is_feed(section->source) ?
		       NULL :
		       manifest_find(&context->change->old.manifest, name);
}

static int read_lists(struct vec *lists, const struct config_list *source, enum version_kind kind,
		      bool force)
{
	struct list *list;

	if (!config_list_is_feed(source))
		return config_list_read_files(lists, source, force);
	list = vec_push(lists, struct list);
	*list = (struct list){ 0 };
	return feed_read(list, source, kind == VERSION_LOCAL ? FEED_ACCEPTED : FEED_CANDIDATE,
			 force);
}

static int read_version(struct section *section, const struct section_context *context,
			enum version_kind kind, uint64_t inputs)
{
	const struct config_list *source = section->source;
	const bool force = context->change->request.force || source->read.force;
	const bool is_copy = config_list_is_feed(source) && kind == VERSION_LOCAL;
	AUTO_VEC struct vec lists = { 0 };
	int result = read_lists(&lists, source, kind, force);
	const struct list *list;

	vec_append(&context->change->fresh.read, lists.items, lists.count, sizeof(*list));
	if (result)
		return -1;
	vec_for_each(list, &lists) {
		const struct list_facts *before = predecessor(section, context, list->name);
		/* A copy was accepted once, even if the note of that is gone. */
		const struct guard_terms terms = { source->guard, source->name,
						   force || (is_copy &&
							     !(before && before->content)) };
		struct list_facts facts;

		result |= guard_judge(list, before, &terms, &facts);
		facts.inputs = inputs;
		version_add(&section->versions[kind], list, &facts);
	}
	section->versions[kind].is_usable = !result;
	return result;
}

static int read_local(struct section *section, const struct section_context *context)
{
	const struct config_list *source = section->source;
	const struct version *accepted = &section->versions[VERSION_ACCEPTED];
	const struct list_facts *facts = accepted->facts.items;
	const uint64_t inputs = section_inputs(source);

	if (config_list_is_feed(source) && !feed_has(source, FEED_ACCEPTED) &&
	    (!accepted->is_usable && !view_find_list(&context->change->old.view, source->name))) {
		section->is_unfetched = true;
		return 0;
	}
	if (accepted->is_usable && inputs && facts->inputs == inputs &&
	    context->accepted->head.builder == builder_digest())
		return 0;
	return read_version(section, context, VERSION_LOCAL, inputs);
}

void section_read(struct section *section, const struct section_context *context)
{
	const struct config_list *source = section->source;
	const bool is_feed = config_list_is_feed(source);
	const bool has_download = is_feed && context->takes_downloads &&
				  feed_has(source, FEED_CANDIDATE) &&
				  !feed_is_expired(source, FEED_CANDIDATE);
	bool was_muted;
	int result;

	section->reach = VERSION_DOWNLOAD;
	recall_accepted(section, context);
	if (section->is_by_hand || (context->skips_files && !is_feed))
		return;
	/* A damaged copy is no news if a download is about to replace it. */
	was_muted = say_mute(has_download);
	result = read_local(section, context);
	say_mute(was_muted);
	if (has_download)
		result = read_version(section, context, VERSION_DOWNLOAD, 0);
	if (result)
		section_fail(section, context);
	section->is_expired =
		is_feed && !section->is_unfetched && feed_is_expired(source, FEED_ACCEPTED);
}

struct version *section_version(struct section *section)
{
	const int lowest = section->is_expired ? VERSION_DOWNLOAD : VERSION_ACCEPTED;

	for (int kind = section->reach; kind >= lowest; kind--)
		if (section->versions[kind].is_usable)
			return &section->versions[kind];
	return NULL;
}

void section_free(struct section *section)
{
	for (enum version_kind kind = 0; kind < VERSIONS; kind++) {
		vec_free(&section->versions[kind].lists);
		vec_free(&section->versions[kind].facts);
	}
}
