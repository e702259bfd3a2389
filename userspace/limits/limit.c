// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "limits/limit.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/units.h"
#include "lists/syntax.h"

#define PACKETS_A_SECOND_MAX 100000000ULL
#define BITS_A_SECOND_MIN 1000ULL
#define BITS_A_SECOND_MAX 100000000000ULL
#define AMOUNT_MAX 1000000000000000ULL
#define BURST_SECONDS_MAX (366 * 86400.0)

/* By the number of their bit in enum bw_traffic. */
static const char *const traffic_names[] = { "syn", "udp", "icmp", "fragments", "all" };

static const char *const sharers_names[] = {
	[PER_HOST] = "host", [PER_DESTINATION] = "destination", [PER_ALL] = "all"
};

static const struct {
	const char *name;
	uint64_t seconds;
} periods[] = { { "s", 1 }, { "m", 60 }, { "h", 3600 }, { "d", 86400 } };

const char *traffic_parse(const char *text, uint32_t *traffic)
{
	for (size_t i = 0; i < ARRAY_SIZE(traffic_names); i++) {
		if (!strcasecmp(text, traffic_names[i])) {
			*traffic = 1U << i;
			return NULL;
		}
	}
	return "write syn, udp, icmp, fragments or all";
}

/* The first @length bytes of @text, such as "200", "10k" or "50Mbit". */
static bool amount_parse(const char *text, size_t length, struct limit_amount *amount)
{
	const size_t unit = strlen("bit");
	const bool in_bits = length > unit && !strncmp(text + length - unit, "bit", unit);
	AUTO_FREE char *number = must(strndup(text, in_bits ? length - unit : length));

	*amount = (struct limit_amount){ .in_bits = in_bits };
	return isdigit((unsigned char)*number) && count_parse(number, AMOUNT_MAX, &amount->count);
}

static const char *check_rate(const struct limit_rate *rate)
{
	const uint64_t count = rate->amount.count;

	if (!rate->amount.in_bits)
		return count > PACKETS_A_SECOND_MAX * rate->seconds ? "the most is 100M/s" : NULL;
	if (count < BITS_A_SECOND_MIN * rate->seconds || count > BITS_A_SECOND_MAX * rate->seconds)
		return "a rate in bits is from 1kbit/s to 100Gbit/s";
	return NULL;
}

const char *limit_rate_parse(const char *text, struct limit_rate *rate)
{
	const size_t length = strcspn(text, "/");
	const char *period = text[length] ? text + length + 1 : "";
	const bool none = length == 1 && *text == '0';

	*rate = (struct limit_rate){ .seconds = none && !text[length] };
	for (size_t i = 0; i < ARRAY_SIZE(periods); i++)
		if (!strcmp(period, periods[i].name))
			rate->seconds = none ? 1 : periods[i].seconds;
	if (!rate->seconds || (!none && !amount_parse(text, length, &rate->amount)))
		return "write packets or bits for each s, m, h or d, such as 100/s, 10/m or 50Mbit/s, or 0 to drop all";
	return check_rate(rate);
}

const char *limit_burst_parse(const char *text, struct limit_amount *burst)
{
	if (amount_parse(text, strlen(text), burst))
		return NULL;
	return "write a number of packets or bits, such as 200 or 10Mbit";
}

/* Moves @text past a length of one to three digits. */
static bool take_length(const char **text, uint16_t *length, enum bw_family family)
{
	const size_t digits = strspn(*text, "0123456789");

	*length = strtoul(*text, NULL, 10);
	*text += digits;
	return digits <= 3 && *length && *length <= family_bits(family);
}

const char *limit_per_parse(const char *text, struct limit_per *per)
{
	*per = (struct limit_per){ 0 };
	for (; per->sharers < ARRAY_SIZE(sharers_names); per->sharers++)
		if (sharers_names[per->sharers] && !strcasecmp(text, sharers_names[per->sharers]))
			return NULL;
	per->sharers = PER_PREFIX;
	if (take_length(&text, &per->length[BW_IPV4], BW_IPV4) && *text == ',') {
		text += 1 + strspn(text + 1, " ");
		if (take_length(&text, &per->length[BW_IPV6], BW_IPV6) && !*text)
			return NULL;
	}
	return "write host, destination, all, or the lengths of an IPv4 and an IPv6 prefix, such as 24,48";
}

static struct list_options ports_as_options(const struct limit_ports *ports)
{
	struct list_options options = { .port_count = ports->count };

	memcpy(options.ports, ports->range, sizeof(ports->range));
	return options;
}

const char *limit_ports_parse(const char *text, struct limit_ports *ports)
{
	struct list_options options = ports_as_options(ports);
	const char *problem = ports_parse(text, &options);

	ports->count = options.port_count;
	memcpy(ports->range, options.ports, sizeof(ports->range));
	return problem;
}

static bool ports_have(const struct limit_ports *ports, uint32_t protocol)
{
	for (size_t i = 0; i < ports->count; i++)
		if (ports->range[i].protocol == protocol)
			return true;
	return false;
}

static const char *ports_conflict(const struct limit *limit)
{
	const struct limit_ports *to = &limit->ports, *from = &limit->source_ports;
	const bool tcp = ports_have(to, BW_TCP) || ports_have(from, BW_TCP);
	const bool udp = ports_have(to, BW_UDP) || ports_have(from, BW_UDP);

	if (limit->traffic & (BW_TRAFFIC_ICMP | BW_TRAFFIC_FRAGMENTS) && (tcp || udp))
		return "icmp and fragments show no ports, so they take neither ports nor source-ports";
	if (limit->traffic == BW_TRAFFIC_SYN && udp)
		return "syn is TCP, so write its ports as tcp/22";
	if (limit->traffic == BW_TRAFFIC_UDP && tcp)
		return "udp has no TCP ports, so write its ports as udp/53";
	if (to->count && from->count &&
	    (ports_have(to, BW_TCP) != ports_have(from, BW_TCP) ||
	     ports_have(to, BW_UDP) != ports_have(from, BW_UDP)))
		return "a packet must have one of the ports and one of the source-ports, so name the same protocols in both";
	return NULL;
}

static const char *rate_conflict(const struct limit *limit)
{
	const struct limit_amount *amount = &limit->rate.amount;

	if (!amount->count && (limit->burst.count || limit->regulars))
		return "a rate of 0 passes nothing, so it takes neither burst nor regulars";
	if (limit->burst.count && limit->burst.in_bits != amount->in_bits)
		return "write the burst as the rate is: both in packets, or both in bits such as 10Mbit";
	if ((double)limit->burst.count * (double)limit->rate.seconds >
	    BURST_SECONDS_MAX * (double)amount->count)
		return "the burst is more than a year's worth of the rate";
	return NULL;
}

const char *limit_conflict(const struct limit *limit)
{
	if (!limit->traffic || !limit->rate.seconds)
		return "a limit needs both traffic and rate, such as traffic = syn and rate = 100/s";
	if (limit->regulars && limit->per.sharers == PER_HOST)
		return "regulars are spared a shared budget, so set per to all, destination or two prefix lengths";
	if (limit->ban && limit->per.sharers >= PER_DESTINATION)
		return "ban needs a source to blame, so set per to host or two prefix lengths";
	if (limit->ban && limit->regulars)
		return "a ban would drop a prefix with its regulars; use either ban or regulars";
	if (limit->ban && limit_prefix_length(limit, BW_IPV6) > 64)
		return "a limit bans no less of IPv6 than a /64";
	return rate_conflict(limit) ?: ports_conflict(limit);
}

unsigned int limit_prefix_length(const struct limit *limit, enum bw_family family)
{
	switch (limit->per.sharers) {
	case PER_HOST:
		return family == BW_IPV4 ? 32 : 64;
	case PER_PREFIX:
		return limit->per.length[family];
	case PER_DESTINATION:
		return family_bits(family);
	default:
		return 0;
	}
}

static struct short_text amount_format(const struct limit_amount *amount)
{
	static const char *const prefixes[] = { "", "k", "M", "G" };
	uint64_t count = amount->count;
	struct short_text out;
	size_t power = 0;

	for (; amount->in_bits && count % 1000 == 0 && power + 1 < ARRAY_SIZE(prefixes); power++)
		count /= 1000;
	sprintf(out.text, "%" PRIu64 "%s%s", count, prefixes[power], amount->in_bits ? "bit" : "");
	return out;
}

static struct short_text rate_format(const struct limit_rate *rate)
{
	struct short_text out = amount_format(&rate->amount);

	for (size_t i = 0; rate->amount.count && i < ARRAY_SIZE(periods); i++)
		if (periods[i].seconds == rate->seconds)
			sprintf(strchr(out.text, '\0'), "/%s", periods[i].name);
	return out;
}

static struct short_text per_format(const struct limit_per *per)
{
	struct short_text out;

	if (per->sharers == PER_PREFIX)
		sprintf(out.text, "%u,%u", per->length[BW_IPV4], per->length[BW_IPV6]);
	else
		sprintf(out.text, "%s", sharers_names[per->sharers]);
	return out;
}

static char *limit_ports_format(const struct limit_ports *ports)
{
	const struct list_options options = ports_as_options(ports);

	return ports_format(&options);
}

void limit_for_each_key(const struct limit *limit, limit_key_taker *take, void *context)
{
	AUTO_FREE char *ports = limit_ports_format(&limit->ports);
	AUTO_FREE char *source_ports = limit_ports_format(&limit->source_ports);
	struct bw_zone interfaces = limit->interfaces;

	for (char *blank; (blank = strchr(interfaces.patterns, ' '));)
		*blank = ',';
	take("traffic", traffic_names[__builtin_ctz(limit->traffic)], context);
	if (ports)
		take("ports", ports, context);
	if (source_ports)
		take("source-ports", source_ports, context);
	take("rate", rate_format(&limit->rate).text, context);
	if (limit->burst.count)
		take("burst", amount_format(&limit->burst).text, context);
	if (limit->per.sharers != PER_HOST)
		take("per", per_format(&limit->per).text, context);
	if (limit->regulars)
		take("regulars", duration_format(limit->regulars).text, context);
	if (limit->ban)
		take("ban", duration_format(limit->ban).text, context);
	if (*limit->interfaces.patterns)
		take("interfaces", interfaces.patterns, context);
	if (limit->count_only)
		take("count-only", "yes", context);
	if (limit->bogons)
		take("bogons", "yes", context);
}

static void print_key(const char *key, const char *value, void *out)
{
	fprintf(out, "%s=%s\n", key, value);
}

void limit_print(FILE *out, const struct limit *limit)
{
	fprintf(out, "[limit %s]\n", limit->name);
	limit_for_each_key(limit, print_key, out);
}

static void append_key(const char *key, const char *value, void *context)
{
	char **text = context;

	must_append(text, "%s%s=%s", *text ? " " : "", key, value);
}

char *limit_describe(const struct limit *limit)
{
	char *text = NULL;

	limit_for_each_key(limit, append_key, &text);
	return text;
}

struct limit *limits_find(const struct vec *limits, const char *name)
{
	struct limit *limit;

	vec_for_each(limit, limits)
		if (!strcmp(limit->name, name))
			return limit;
	return NULL;
}

void limits_put(struct vec *limits, const struct limit *limit)
{
	*(limits_find(limits, limit->name) ?: vec_push(limits, struct limit)) = *limit;
}

void limits_remove(struct vec *limits, const char *name)
{
	struct limit *limit = limits_find(limits, name);

	if (limit)
		*limit = ((struct limit *)limits->items)[--limits->count];
}

static unsigned int rank(const struct limit *limit)
{
	return limit->per.sharers * 2 + !limit->ban;
}

/* What a source's own limit or ban drops must not draw on a budget that it shares with others. */
static int by_sharers(const void *left, const void *right)
{
	const struct limit *a = left, *b = right;

	if (rank(a) != rank(b))
		return rank(a) < rank(b) ? -1 : 1;
	return strcmp(a->name, b->name);
}

void limits_sort(struct vec *limits)
{
	if (limits->count)
		qsort(limits->items, limits->count, sizeof(struct limit), by_sharers);
}

bool limits_equal(const struct vec *a, const struct vec *b)
{
	return a->count == b->count &&
	       (!a->count || !memcmp(a->items, b->items, a->count * sizeof(struct limit)));
}
