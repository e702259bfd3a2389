// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "lists/exceptions.h"
#include "lists/numbers.h"

#define WHERE_MAX (CONDITIONS_MAX - 2)
#define WARNED_CHOICES_MAX 50
#define COMMENT_BYTES_MAX 128
/* A share is counted in IPv4 addresses. About 2^19 of IPv6's /32s are in use, so each is 2^13. */
#define IPV6_SHARE_SHIFT (96 - 13)
#define MUCH_FOR_FEW_PLACES (1ULL << 30)
#define MUCH_FOR_MANY_PLACES (1ULL << 26)
#define MANY_PLACES 20

enum {
	LESS = 1,
	EQUAL = 2,
	GREATER = 4
};

struct wanted {
	uint32_t number;
	bool found;
};

static int compare_wanted(const void *left, const void *right)
{
	const struct wanted *a = left, *b = right;

	return (a->number > b->number) - (a->number < b->number);
}

static struct wanted *find_wanted(const struct condition *condition, uint32_t number)
{
	return bsearch(&(struct wanted){ .number = number }, condition->wanted.items,
		       condition->wanted.count, sizeof(struct wanted), compare_wanted);
}

static const char *parse_wanted(struct condition *condition, enum role role, const char *text)
{
	struct vec *all = &condition->wanted;
	struct slice rest = slice_of(text), item;

	*condition =
		(struct condition){ .role = role, .text = { text, text + strnlen(text, 200) } };
	while (take_item(&rest, ',', &item)) {
		uint32_t number = country_number(item);

		if (role == ROLE_COUNTRY && !number)
			return "a country is two letters, as in DE,AT; or write all";
		if (role == ROLE_ASN && (!take_asn(&item, &number) || !slice_empty(item)))
			return "an AS is a number, as in 64496,AS64497";
		*vec_push(all, struct wanted) = (struct wanted){ .number = number };
	}
	qsort(all->items, all->count, sizeof(struct wanted), compare_wanted);
	return NULL;
}

static const char *parse_where(struct condition *condition, struct slice text)
{
	static const struct {
		const char *sign;
		uint8_t orders;
	} signs[] = { { "<=", LESS | EQUAL },	{ ">=", GREATER | EQUAL },
		      { "!=", LESS | GREATER }, { "==", EQUAL },
		      { "=", EQUAL },		{ "<", LESS },
		      { ">", GREATER } };
	struct slice rest = text;

	*condition = (struct condition){ .text = text };
	rest.at += MIN(strcspn(text.at, "<>!="), slice_length(text));
	condition->name = slice_trim((struct slice){ text.at, rest.at });
	for (size_t i = 0; i < ARRAY_SIZE(signs) && !condition->orders; i++)
		if (take(&rest, signs[i].sign))
			condition->orders = signs[i].orders;
	condition->values = slice_trim(rest);
	condition->number = number_parse(condition->values, '.');
	if (!condition->orders || slice_empty(condition->name))
		return "a condition is COLUMN=VALUE[,VALUE] or a comparison, as in score>=50";
	if (condition->orders != EQUAL && condition->orders != (LESS | GREATER) &&
	    isnan(condition->number))
		return "< and > compare with a number, as in score>=50";
	return NULL;
}

static const char *parse(struct selection *selection, const struct read_options *options)
{
	struct slice rest = options->where ? slice_of(options->where) : (struct slice){ 0 }, item;
	struct condition *const all = selection->conditions;
	const char *error = NULL;

	while (!error && take_item(&rest, '\n', &item))
		error = selection->count < WHERE_MAX ? parse_where(&all[selection->count++], item) :
						       "a list may have 14 conditions";
	selection->every_country =
		options->country && (is_chosen(options->country, slice_of("all")) ||
				     is_chosen(options->country, slice_of("ALL")));
	if (!error && options->country && !selection->every_country)
		error = parse_wanted(&all[selection->count++], ROLE_COUNTRY, options->country);
	if (!error && options->asn)
		error = parse_wanted(&all[selection->count++], ROLE_ASN, options->asn);
	selection->all = (1U << selection->count) - 1;
	for (uint32_t i = 0; i < selection->count; i++) {
		selection->negated |= (uint32_t)(all[i].orders == (LESS | GREATER)) << i;
		selection->naming |= (uint32_t)(all[i].orders == EQUAL) << i;
		selection->about[all[i].role] |= (uint32_t)(all[i].role != ROLE_NONE) << i;
	}
	return error;
}
_Static_assert(WHERE_MAX == 14, "parse() states the limit");

static const char *check(struct read_options options)
{
	struct selection selection = { 0 };
	const char *error = parse(&selection, &options);

	selection_free(&selection);
	return error;
}

const char *country_check(const char *value)
{
	return check((struct read_options){ .country = value });
}

const char *asn_check(const char *value)
{
	return check((struct read_options){ .asn = value });
}

const char *where_check(const char *value)
{
	return check((struct read_options){ .where = value });
}

void selection_start(struct reader *reader)
{
	const char *error = parse(&reader->selection, reader->options);

	if (error)
		reader_refuse(reader, 0, "%s", error);
}

void selection_free(struct selection *selection)
{
	for (uint32_t i = 0; i < selection->count; i++)
		vec_free(&selection->conditions[i].wanted);
}

static bool is_wanted(const struct condition *condition, uint32_t number)
{
	struct wanted *wanted = find_wanted(condition, number);

	if (wanted)
		wanted->found = true;
	return wanted;
}

static bool compares(const struct condition *condition, double number)
{
	if (number == condition->number)
		return condition->orders & EQUAL;
	return condition->orders & (number < condition->number ? LESS : GREATER);
}

/* "1,234" is over a thousand, except in a table of semicolons, where it may also be just over 1. */
static bool hits_number(struct reader *reader, const struct condition *condition,
			struct slice value)
{
	const double english = number_parse(value, '.');
	const double other = isnan(english) || reader->selection.decimal_commas ?
				     number_parse(value, ',') :
				     english;

	if (isnan(english) && isnan(other)) {
		if (is_digit(slice_peek(value)))
			reader_skip(reader, value, "not a number that can be compared");
		return false;
	}
	if (!isnan(english) && !isnan(other) &&
	    compares(condition, english) != compares(condition, other))
		reader_refuse(
			reader, reader->line,
			"ambiguous: \"%.*s\" may have decimals or thousands; save the numbers with no mark between thousands, and with commas between the cells",
			SLICE_ARGS(value));
	return compares(condition, isnan(english) ? other : english);
}

/* Inlined, it would cost the test of a country as much again. */
static __attribute__((noinline)) bool
hits_other(struct reader *reader, const struct condition *condition, struct slice value)
{
	struct slice rest = condition->values, item;
	bool hit = false;
	uint32_t asn;

	if (condition->role == ROLE_ASN) {
		/* A prefix may have several origins, as in 64496_64497. */
		do
			hit |= take_asn(&value, &asn) && is_wanted(condition, asn);
		while (take(&value, "_") || take(&value, ",") || take(&value, " "));
		return hit;
	}
	if (condition->orders != EQUAL && condition->orders != (LESS | GREATER))
		return hits_number(reader, condition, value);
	for (hit = slice_equal_any_case(rest, value); !hit && take_item(&rest, ',', &item);)
		hit = slice_equal_any_case(item, value) ||
		      slice_equal_any_case(item, whole_part(value));
	return hit;
}

uint32_t selection_test(struct reader *reader, uint32_t index, struct slice value)
{
	const struct condition *condition = &reader->selection.conditions[index];

	return (uint32_t)(condition->role == ROLE_COUNTRY ?
				  is_wanted(condition, country_number(value)) :
				  hits_other(reader, condition, value))
	       << index;
}

void selection_count(struct selection *selection, const struct entry *entry,
		     const struct facts *facts)
{
	const uint32_t place = facts->country ?: facts->place ?: facts->asn;
	const uint32_t bit = place * 2654435761U >> 22;
	u128 share;

	if (!place || entry->scope.protocol)
		return;
	share = span_width(&entry->src, entry->family);
	share = entry->family == BW_IPV4 ? share + 1 : share >> IPV6_SHARE_SHIFT;
	selection->share += MIN(share, MUCH_FOR_FEW_PLACES);
	selection->places[bit / 64] |= 1ULL << bit % 64;
}

static char *put_asn(char *at, uint32_t asn)
{
	char digits[10], *first = digits + sizeof(digits);

	for (; asn; asn /= 10)
		*--first = (char)('0' + asn % 10);
	return mempcpy(stpcpy(at, " AS"), first, digits + sizeof(digits) - first);
}

static __attribute__((noinline)) void add_place(struct reader *reader,
						const struct scanned *scanned,
						const struct facts *facts, struct slice comment)
{
	char remark[sizeof("DE AS4294967295 ") + COMMENT_BYTES_MAX + SLICE_PADDING], *end = remark;

	selection_count(&reader->selection, &scanned->entry, facts);
	if (facts->country) {
		*end++ = (char)(facts->country >> 8);
		*end++ = (char)facts->country;
	}
	if (facts->asn)
		end = put_asn(end, facts->asn);
	if (!slice_empty(comment))
		end = mempcpy(stpcpy(end, " "), comment.at,
			      MIN(slice_length(comment), COMMENT_BYTES_MAX));
	reader_remark(reader, scanned, (struct slice){ remark, end });
}

void selection_add(struct reader *reader, const struct scanned *scanned, const struct facts *facts,
		   struct slice comment)
{
	reader->selection.rows++;
	if (facts->widened)
		reader_count(reader, &reader->summary.networks);
	if (facts->action)
		exceptions_add_row(reader, scanned, facts->action, REACH_AROUND);
	else
		reader_add(reader, scanned);
	if (facts->country || facts->asn || facts->place)
		add_place(reader, scanned, facts, comment);
	else
		reader_remark(reader, scanned, comment);
}

void selection_require(struct reader *reader, const char *what)
{
	if (!reader->selection.count && !reader->selection.every_country)
		reader_refuse(
			reader, 0,
			"this is %s; choose rows with --country, --asn or --where, or take every row with --country all",
			what);
}

static const char *option_of(const struct condition *condition)
{
	return condition->role == ROLE_COUNTRY ? "country" : condition->role ? "asn" : "where";
}

static void say_unfound(struct reader *reader, const struct condition *condition)
{
	const struct wanted *wanted;

	/* Of a long list of ASes, many announce nothing. */
	if (condition->wanted.count > WARNED_CHOICES_MAX)
		return;
	vec_for_each(wanted, &condition->wanted) {
		if (find_wanted(condition, wanted->number)->found)
			continue;
		if (condition->role == ROLE_ASN)
			reader_warn(reader, 0, "no row is of AS%u", wanted->number);
		else
			reader_warn(reader, 0, "no row is of the country %c%c",
				    (char)(wanted->number >> 8), (char)wanted->number);
	}
}

void selection_judge(struct reader *reader)
{
	const struct selection *selection = &reader->selection;
	AUTO_FREE char *choice = NULL;
	int places = 0;

	for (size_t i = 0; i < ARRAY_SIZE(selection->places); i++)
		places += __builtin_popcountll(selection->places[i]);
	if (places > 1 &&
	    selection->share >= (places < MANY_PLACES ? MUCH_FOR_FEW_PLACES : MUCH_FOR_MANY_PLACES))
		selection_require(
			reader,
			"a table of several countries or networks that covers much of the world");
	for (uint32_t i = 0; i < selection->count && !reader->refused; i++) {
		const struct condition *condition = &selection->conditions[i];

		must_append(&choice, "%s--%s %.*s", i ? " with " : "", option_of(condition),
			    SLICE_ARGS(condition->text));
		if (!(selection->seen >> i & 1))
			reader_refuse(
				reader, 0,
				"--%s %.*s matches nothing: no row has such a field; a JSON member inside another has a path, such as OUTER.NAME",
				option_of(condition), SLICE_ARGS(condition->text));
		else if (selection->rows)
			say_unfound(reader, condition);
	}
	if (choice && !selection->rows)
		reader_refuse(reader, 0, "%s matches no row; check the spelling", choice);
}
