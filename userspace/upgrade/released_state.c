// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "upgrade/released_state.h"

#include <bpf/bpf.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "client/published.h"
#include "config/settings.h"
#include "config/text.h"
#include "feeds/copies.h"
#include "generations/confirmed.h"
#include "generations/entries.h"
#include "lists/syntax.h"
#include "policy/allowlist.h"
#include "policy/guard.h"
#include "policy/in_force.h"

/* The package leaves these if the old command shows what it has not saved. */
#define LISTS_UNSAVED "lists.unsaved"
#define ALLOWLIST_UNSAVED "allowlist.unsaved"
#define OLD_FILES \
	"{lists-*,accepted,config,allowlist,tried," LISTS_UNSAVED "," ALLOWLIST_UNSAVED "}"

/* A magic number's low 16 bits are the size of the heading. That of 0.1 ends before @match. */
#define LISTS_MAGIC_0_1 0x6277726563320000ULL
#define LISTS_MAGIC_0_2 0x6277726563330000ULL

struct released_heading {
	uint64_t magic;
	struct list_sizes sizes;
	char name[96];
	uint32_t mode;
	uint8_t bogons;
	uint8_t fetched;
	uint16_t port_count;
	struct port_range ports[64];
	uint8_t match;
	uint8_t invert;
	uint8_t allowlist;
	uint8_t reserved;
	char interfaces[128];
};

/* The file `accepted` of 0.2 is a head, and the facts of each configured list. */
#define ACCEPTED_MAGIC (0x62776d616e310000ULL + sizeof(struct released_facts))

struct released_head {
	uint64_t magic;
	uint64_t checksum;
	uint64_t seed; /* names its lists-* */
	uint64_t unused[5];
};

struct released_facts {
	char name[96];
	uint64_t unused[2];
	uint64_t entries;
	struct coverage accepted;
	uint64_t flags;
};

#define FACTS_COVERAGE 1
#define FACTS_BY_HAND 2

struct conversion {
	struct generation generation;
	struct shelf shelf;
	struct state_file accepted;
	struct state_file lists;
	struct vec facts; /* struct released_facts, in @accepted */
	uint64_t seed;
	bool lists_are_accepted; /* @accepted is about @lists */
	bool has_hollow_list;
};

static void conversion_free(struct conversion *conversion)
{
	generation_free(&conversion->generation);
	shelf_free(&conversion->shelf);
	state_file_close(&conversion->accepted);
	state_file_close(&conversion->lists);
}

#define AUTO_GLOB __attribute__((cleanup(globfree)))

static size_t find_files(const char *pattern, glob_t *found)
{
	AUTO_FREE char *path = instance_file(pattern);

	return glob(path, GLOB_BRACE, NULL, found) ? 0 : found->gl_pathc;
}

bool released_state_exists(void)
{
	AUTO_GLOB glob_t found = { 0 };

	return find_files(OLD_FILES, &found);
}

/* The map may be another instance's, which errs on the safe side. */
static bool any_lists_are_loaded(void)
{
	for (uint32_t id = 0; !bpf_map_get_next_id(id, &id);) {
		AUTO_CLOSE const int fd = bpf_map_get_fd_by_id(id);
		struct bpf_map_info info = { 0 };

		if (fd >= 0 && !bw_bpf_info(fd, &info, sizeof(info)) &&
		    !strcmp(info.name, bw_slot_name(BW_SLOT_LISTS)))
			return true;
	}
	return false;
}

bool released_lacks_lists(void)
{
	AUTO_GLOB glob_t noted = { 0 }, found = { 0 };

	if (find_files(LISTS_UNSAVED, &noted))
		return true;
	return !confirmed_number() && !find_files("lists-*", &found) && any_lists_are_loaded();
}

bool released_lacks_allowlist(void)
{
	AUTO_GLOB glob_t found = { 0 };

	return find_files(ALLOWLIST_UNSAVED, &found);
}

static struct unread map_file(struct state_file *file, const char *path)
{
	file->mapping = file_map(path, &file->mapped);
	return (struct unread){ file->mapping, file->mapped };
}

static void read_accepted(struct conversion *conversion)
{
	AUTO_FREE char *path = instance_file("accepted");
	struct unread unread = map_file(&conversion->accepted, path);
	const struct released_head *head = unread_take(&unread, 1, sizeof(*head));

	if (!head || head->magic != ACCEPTED_MAGIC)
		return;
	conversion->seed = head->seed;
	conversion->facts =
		(struct vec){ (void *)unread.at, unread.size / sizeof(struct released_facts), 0 };
}

/*
 * The file, unless it was tried and not confirmed or does not read. Returns whether it was tried.
 */
static bool read_config(struct generation *generation, struct error *error)
{
	AUTO_FREE char *tried = instance_file("tried"), *copy = instance_file("config");
	const bool was_tried = !access(tried, F_OK);
	AUTO_CONFIG struct config unconfirmed = { 0 };

	if (!was_tried && !config_try_read(&generation->config, error) && *generation->config.text)
		return false;
	config_free(&generation->config);
	config_read_at(&generation->config, copy, error);
	if (was_tried && !config_try_read(&unconfirmed, error))
		decline_config(&unconfirmed, generation, error);
	return was_tried;
}

/* During a trial there are two, and the confirmed one is the accepted one or else the older. */
static struct unread open_lists(struct conversion *conversion)
{
	AUTO_FREE char *name = must_printf("lists-%016" PRIx64, conversion->seed);
	AUTO_FREE char *accepted = instance_file(name);
	AUTO_GLOB glob_t found = { 0 };
	const size_t count = find_files("lists-*", &found);
	const char *oldest = accepted;
	double oldest_time = 0;

	conversion->lists_are_accepted = !access(accepted, F_OK);
	for (size_t i = 0; i < count && !conversion->lists_are_accepted; i++) {
		const struct timespec written = time_written(found.gl_pathv[i]);
		const double time = (double)written.tv_sec + (double)written.tv_nsec / BW_SECOND;

		if (!i || time < oldest_time) {
			oldest = found.gl_pathv[i];
			oldest_time = time;
		}
	}
	return map_file(&conversion->lists, oldest);
}

static char *settings_of(const struct released_heading *heading)
{
	struct list_options options = { .port_count = heading->port_count };
	const struct {
		const char *key;
		bool is_set;
	} flags[] = {
		{ "inbound", heading->mode & BW_MODE_INBOUND },
		{ "count-only", heading->mode & BW_MODE_COUNT },
		{ "bogons", heading->bogons },
		{ "invert", heading->invert },
		{ "allowlist", heading->allowlist },
		{ "text", heading->sizes.count[ITEM_TEXT] },
	};
	char *text = must(strdup(""));
	AUTO_FREE char *ports = NULL;

	memcpy(options.ports, heading->ports, sizeof(heading->ports));
	ports = ports_format(&options);
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (flags[i].is_set)
			must_append(&text, "%s=yes\n", flags[i].key);
	if (ports)
		must_append(&text, "ports=%s\n", ports);
	if (heading->match)
		must_append(&text, "match=%s\n", match_names[heading->match % BW_MATCHES]);
	if (*heading->interfaces)
		must_append(&text, "interfaces=%.127s\n", heading->interfaces);
	return text;
}

static bool take_list(struct unread *unread, struct released_heading *heading, struct list *list)
{
	struct unread peek = *unread;
	const uint64_t *magic = unread_take(&peek, 1, sizeof(*magic));
	const size_t size = magic ? *magic & UINT16_MAX : 0;

	if (!size || size > sizeof(*heading) || !unread_take(unread, 1, size))
		return false;
	memset(heading, 0, sizeof(*heading));
	memcpy(heading, magic, size);
	*list = (struct list){ 0 };
	memcpy(list->name, heading->name, sizeof(heading->name) - 1);
	if (heading->port_count > ARRAY_SIZE(heading->ports) ||
	    !unread_take_list(unread, &heading->sizes, list))
		return false;
	return *magic - size == LISTS_MAGIC_0_1 ||
	       (*magic - size == LISTS_MAGIC_0_2 && unread_take_remarks(unread, list));
}

static const struct released_facts *facts_of(const struct conversion *conversion, const char *name)
{
	const struct released_facts *facts;

	vec_for_each(facts, &conversion->facts)
		if (!strncmp(facts->name, name, sizeof(facts->name)))
			return facts;
	return NULL;
}

/* Only the image said where its lists came from, so the paths have to tell. */
static bool is_configured(const struct conversion *conversion, const struct list *list)
{
	const struct config_list *section =
		config_section_of(&conversion->generation.config, list->name);
	const struct released_facts *facts = facts_of(conversion, list->name);
	const char *const *path;

	if (conversion->lists_are_accepted && facts)
		return !(facts->flags & FACTS_BY_HAND);
	if (list->options.fetched || !section)
		return list->options.fetched;
	vec_for_each(path, &section->files)
		if (!strncmp(list->path, *path, strlen(*path)))
			return true;
	return false;
}

/*
 * A heading has only the settings that decide verdicts. Returns all those of the list's section,
 * or NULL unless they agree with @recorded.
 */
static char *section_settings(const struct config *config, const char *name, const char *recorded)
{
	const struct config_list *section = config_section_of(config, name);
	char *stated = section ? list_settings_text(section, 0) : NULL;
	const struct list_options had = list_settings_options(recorded);
	const struct list_options has = list_settings_options(stated ?: "");

	if (!memcmp(&had, &has, sizeof(had)))
		return stated;
	free(stated);
	return NULL;
}

static void hold_list(struct conversion *conversion, const struct released_heading *heading,
		      struct list *list, struct error *error)
{
	const struct released_facts *facts = facts_of(conversion, list->name);
	AUTO_FREE char *text = settings_of(heading);
	AUTO_FREE char *stated = NULL;
	struct held_list held;

	list->options = list_settings_options(text);
	list->options.fetched = heading->fetched;
	guard_judge(list, NULL, &(struct guard_terms){ .force = true }, &held, error);
	held.settings = text;
	if (is_configured(conversion, list)) {
		stated = section_settings(&conversion->generation.config, list->name, text);
		held.settings = stated ?: text;
		if (facts && facts->flags & FACTS_COVERAGE)
			held.accepted = facts->accepted;
	} else {
		held.flags |= HELD_BY_HAND;
	}
	if (held.flags & HELD_BY_HAND && !held.count && strcmp(list->path, "/dev/null") != 0)
		conversion->has_hollow_list = true;
	held_lists_add(&conversion->generation.lists, &held);
	shelf_add(&conversion->shelf, held.digest, list, 0);
}

static void hold_lists(struct conversion *conversion, bool was_tried, struct error *error)
{
	struct generation *generation = &conversion->generation;
	struct unread unread = open_lists(conversion);
	struct released_heading heading;
	struct held_list *held;
	struct list list;

	while (take_list(&unread, &heading, &list))
		hold_list(conversion, &heading, &list, error);
	generation->by_hand = generation->lists.count && !conversion->lists_are_accepted;
	vec_for_each(held, &generation->lists) {
		generation->by_hand &= !!(held->flags & HELD_BY_HAND);
		/* Its files may still hold what was tried. */
		if (was_tried && !(held->flags & (HELD_BY_HAND | HELD_FETCHED)))
			held->flags |= HELD_ROLLED_BACK;
	}
	if (!generation->by_hand)
		generation->approx.rate = generation->config.approximate;
}

/* Keeps the size and coverage of each list whose entries are gone, for the guard. */
static void hold_facts(struct conversion *conversion)
{
	struct generation *generation = &conversion->generation;
	const struct released_facts *facts;

	vec_for_each(facts, &conversion->facts) {
		struct held_list held = { .count = facts->entries,
					  .accepted = facts->accepted,
					  .flags = HELD_LEFT_OUT };
		const struct held_list *namesake;

		memcpy(held.name, facts->name, sizeof(facts->name) - 1);
		namesake = held_lists_find(&generation->lists, held.name);
		if (facts->flags & FACTS_BY_HAND || (namesake && !(namesake->flags & HELD_BY_HAND)))
			continue;
		if (facts->flags & FACTS_COVERAGE)
			held.flags |= HELD_MEASURED;
		held_lists_add(namesake || generation->by_hand ? &generation->displaced :
								 &generation->lists,
			       &held);
	}
}

static void hold_allow_files(struct conversion *conversion, bool was_tried, struct error *error)
{
	AUTO_FREE char *path = instance_file("allowlist");
	AUTO_ALLOWANCES struct allowances set = { 0 };
	struct held_list *held;

	if (access(path, F_OK) || allowlist_read(&set, path, error))
		return;
	hold_allowlist(&conversion->generation, &conversion->shelf, &set);
	vec_for_each(held, &conversion->generation.lists) {
		if (!(held->flags & HELD_ALLOWANCES) || !conversion->generation.config.allows.count)
			continue;
		held->flags &= ~HELD_BY_HAND;
		if (was_tried)
			held->flags |= HELD_ROLLED_BACK;
	}
}

static bool convert(bool is_running, struct error *error)
{
	struct conversion conversion __attribute__((cleanup(conversion_free))) = { 0 };
	struct generation *generation = &conversion.generation;
	AUTO_CLOSE const int lock = state_files_lock();
	const bool was_tried = read_config(generation, error);

	read_accepted(&conversion);
	hold_lists(&conversion, was_tried, error);
	hold_facts(&conversion);
	if (is_running || generation->config.allows.count)
		hold_allow_files(&conversion, was_tried, error);
	generation_sort(generation);
	generation->number = 1;
	shelf_store(&conversion.shelf, generation, &(struct generation){ 0 }, error);
	generation_write(generation, "(the policy of an earlier release)", error);
	confirmed_set(generation, error);
	return !conversion.has_hollow_list;
}

bool released_state_convert(bool is_running, struct error *error)
{
	AUTO_GLOB glob_t found = { 0 };
	const size_t count = find_files(OLD_FILES, &found);
	const bool is_whole = !count || confirmed_number() || convert(is_running, error);

	for (size_t i = 0; i < count && state_files_flush(); i++)
		unlink(found.gl_pathv[i]);
	return is_whole;
}
