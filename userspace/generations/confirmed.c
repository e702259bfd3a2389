// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "generations/confirmed.h"

#include <inttypes.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "generations/state_file.h"

/* Each of the two files has a number on each line. Returns whether it is there. */
static bool read_numbers(enum state_kind kind, struct vec *numbers)
{
	AUTO_STATE_FILE struct state_file file = { 0 };
	AUTO_FREE char *text = NULL;

	if (!state_file_open(&file, kind, 0))
		return false;
	text = must(strndup(file.bytes, file.size));
	for (char *rest = text, *line; (line = strsep(&rest, "\n")) && *line;)
		*vec_push(numbers, uint64_t) = strtoull(line, NULL, 10);
	return true;
}

static void write_numbers(enum state_kind kind, const uint64_t *numbers, size_t count,
			  struct error *error)
{
	AUTO_FREE char *text = must(strdup(""));

	for (size_t i = 0; i < count; i++)
		must_append(&text, "%" PRIu64 "\n", numbers[i]);
	state_file_write(kind, 0, &(struct iovec){ text, strlen(text) }, 1, error);
}

static bool has_number(const struct vec *numbers, uint64_t wanted)
{
	const uint64_t *number;

	vec_for_each(number, numbers)
		if (*number == wanted)
			return true;
	return false;
}

uint64_t confirmed_number(void)
{
	AUTO_VEC struct vec numbers = { 0 };

	read_numbers(STATE_CONFIRMED, &numbers);
	return numbers.count ? *(const uint64_t *)numbers.items : 0;
}

bool confirmed_is_expected(void)
{
	AUTO_VEC struct vec numbers = { 0 };

	if (read_numbers(STATE_CONFIRMED, &numbers))
		return confirmed_number();
	return state_file_exists(STATE_CONFIRMED, 0);
}

bool confirmed_is_decided(void)
{
	AUTO_VEC struct vec numbers = { 0 };

	return read_numbers(STATE_CONFIRMED, &numbers) || newest_number();
}

uint64_t newest_number(void)
{
	AUTO_VEC struct vec numbers = { 0 };

	state_files_list(STATE_GENERATION, &numbers);
	return numbers.count ? ((const uint64_t *)numbers.items)[numbers.count - 1] : 0;
}

static uint64_t config_digest(const struct config *config)
{
	return config->text ? XXH3_64bits(config->text, strlen(config->text)) : 0;
}

/*
 * One digest of all lists of @section, which changes if a file goes, and one of each file of a
 * directory.
 */
static void add_section_digests(struct vec *digests, const struct vec *lists, const char *section)
{
	const struct held_list *list;

	*vec_push(digests, uint64_t) = held_lists_digest(lists, section);
	vec_for_each(list, lists)
		if (name_is_under(list->name, section) && strcmp(list->name, section) != 0)
			*vec_push(digests, uint64_t) = list->digest;
}

/* Of the `allow` files and of each section of @config, as @generation holds them. */
static void add_list_digests(struct vec *digests, const struct generation *generation,
			     const struct config *config)
{
	const struct config_list *section;

	add_section_digests(digests, &generation->lists, ALLOW_FILES);
	vec_for_each(section, &config->lists)
		add_section_digests(digests, &generation->lists, section->name);
}

/* Adds to @digests each of @more that @kept does not hold. */
static void add_unless_held(struct vec *digests, const struct vec *more,
			    const struct generation *kept)
{
	AUTO_VEC struct vec held = { 0 };
	const uint64_t *digest;

	*vec_push(&held, uint64_t) = config_digest(&kept->config);
	add_list_digests(&held, kept, &kept->config);
	vec_for_each(digest, more)
		if (*digest && !has_number(&held, *digest) && !has_number(digests, *digest))
			*vec_push(digests, uint64_t) = *digest;
}

static void decline(const struct vec *digests, const struct generation *kept, struct error *error)
{
	AUTO_VEC struct vec declined = { 0 };
	size_t before;

	read_numbers(STATE_DECLINED, &declined);
	before = declined.count;
	add_unless_held(&declined, digests, kept);
	if (declined.count != before)
		write_numbers(STATE_DECLINED, declined.items, declined.count, error);
}

void confirmed_set(const struct generation *generation, struct error *error)
{
	AUTO_VEC struct vec before = { 0 }, after = { 0 };

	if (!generation->number || confirmed_number() != generation->number)
		write_numbers(STATE_CONFIRMED, &generation->number, 1, error);
	read_numbers(STATE_DECLINED, &before);
	add_unless_held(&after, &before, generation);
	if (after.count != before.count)
		write_numbers(STATE_DECLINED, after.items, after.count, error);
}

void decline_config(const struct config *config, const struct generation *kept, struct error *error)
{
	uint64_t digest = config_digest(config);

	decline(&(struct vec){ &digest, 1, 0 }, kept, error);
}

/* A list that @kept has no section for is declined with the configuration that added it. */
void decline_lists(const struct generation *tried, const struct generation *kept,
		   struct error *error)
{
	AUTO_VEC struct vec digests = { 0 };

	add_list_digests(&digests, tried, &kept->config);
	decline(&digests, kept, error);
}

static bool adds_declined(const struct vec *digests, const struct vec *in_force)
{
	AUTO_VEC struct vec declined = { 0 };
	const uint64_t *digest;

	read_numbers(STATE_DECLINED, &declined);
	vec_for_each(digest, digests)
		if (has_number(&declined, *digest) && !has_number(in_force, *digest))
			return true;
	return false;
}

bool lists_are_declined(const struct vec *lists, const struct generation *in_force,
			const char *section)
{
	AUTO_VEC struct vec digests = { 0 }, held = { 0 };

	add_section_digests(&digests, lists, section);
	add_section_digests(&held, &in_force->lists, section);
	return adds_declined(&digests, &held);
}

bool config_is_declined(const struct config *config, const struct generation *in_force)
{
	uint64_t digest = config_digest(config), held = config_digest(&in_force->config);

	return adds_declined(&(struct vec){ &digest, 1, 0 }, &(struct vec){ &held, 1, 0 });
}

void declined_forget_all(void)
{
	state_file_remove(STATE_DECLINED, 0);
}
