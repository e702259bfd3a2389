// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "support/model_limits.h"

#include <sys/param.h>

/* Who a record is about. */
struct holder {
	u128 prefix;
	const struct limit *limit;
	uint64_t family;
};

/* @spent is in packets or bits, times the nanoseconds of the rate's period. */
struct record {
	struct holder holder;
	u128 spent;
	int64_t seen;
	int64_t banned_until;
};

static struct record *record_of(struct vec *records, struct holder holder)
{
	struct record *record;

	vec_for_each(record, records)
		if (!memcmp(&record->holder, &holder, sizeof(holder)))
			return record;
	record = vec_push(records, struct record);
	*record = (struct record){ .holder = holder };
	return record;
}

static struct holder holder_of(const struct limit *limit, enum limit_sharers sharers,
			       const struct packet *packet)
{
	const enum bw_family family = packet->family;
	unsigned int length = family == BW_IPV4 ? 32 : 64;
	u128 source = packet->src;

	if (sharers == PER_ALL)
		return (struct holder){ .limit = limit };
	if (sharers == PER_DESTINATION)
		return (struct holder){ packet->dst, limit, family };
	if (sharers == PER_PREFIX)
		length = limit->per.length[family];
	/* No real source lies in ffff:ffff::/32, and all of it counts as one /64. */
	if (family == BW_IPV6 && source >> 96 == UINT32_MAX)
		source = (u128)(BW_KEY_IPV4 - 1) << 64 | (uint64_t)source;
	return (struct holder){ prefix_around(source, length, family).first, limit, family };
}

static bool is_traffic(const struct limit *limit, const struct sight *sight)
{
	const struct packet *packet = &sight->packet;

	if (limit->traffic == BW_TRAFFIC_ALL)
		return true;
	if (limit->traffic == BW_TRAFFIC_FRAGMENTS)
		return packet->piece == LATER_FRAGMENT && !sight->hides_protocol;
	if (sight->hides_protocol)
		return true;
	if (limit->traffic == BW_TRAFFIC_UDP)
		return packet->protocol == IPPROTO_UDP;
	if (limit->traffic == BW_TRAFFIC_ICMP)
		return packet->protocol ==
		       (packet->family == BW_IPV4 ? IPPROTO_ICMP : IPPROTO_ICMPV6);
	if (packet->protocol != IPPROTO_TCP || packet->piece == LATER_FRAGMENT)
		return false;
	return sight->hides_ports || (packet->tcp_flags & (TCP_SYN | TCP_ACK)) == TCP_SYN;
}

static bool has_port(const struct limit_ports *ports, uint16_t port, const struct sight *sight)
{
	if (!ports->count || sight->hides_ports)
		return true;
	for (size_t i = 0; sight->shows_header && i < ports->count; i++)
		if (ports->range[i].protocol == sight->packet.protocol &&
		    port >= ports->range[i].first && port <= ports->range[i].last)
			return true;
	return false;
}

static bool meets_regular(struct model_limits *model, const struct limit *limit,
			  const struct packet *packet, bool calm)
{
	struct record *source = record_of(&model->regulars, holder_of(limit, PER_HOST, packet));
	const bool regular = source->seen && model->now - source->seen <= (int64_t)limit->regulars;

	if (regular || calm)
		source->seen = model->now;
	return regular;
}

static bool stops(struct model_limits *model, const struct limit *limit, const struct sight *sight)
{
	const struct packet *packet = &sight->packet;
	const struct limit_amount *rate = &limit->rate.amount;
	const u128 unit = (u128)limit->rate.seconds * BW_SECOND;
	const u128 whole = (limit->burst.count ?: rate->count) * unit;
	/* A packet passes if a whole one is left, or under a rate in bits if anything is. */
	const u128 needed = rate->in_bits ? 1 : unit;
	struct record *budget =
		record_of(&model->budgets, holder_of(limit, limit->per.sharers, packet));

	budget->spent -= MIN(budget->spent, (u128)(model->now - budget->seen) * rate->count);
	budget->seen = model->now;
	if (model->now < budget->banned_until)
		return true;
	if (!is_traffic(limit, sight) || !has_port(&limit->ports, packet->dst_port, sight) ||
	    !has_port(&limit->source_ports, packet->src_port, sight))
		return false;
	if (limit->regulars &&
	    meets_regular(model, limit, packet, 2 * budget->spent + needed <= whole))
		return false;
	if (budget->spent + needed <= whole) {
		budget->spent +=
			unit * (rate->in_bits ? 8 * packet_frame(sight->as_sent)->length : 1);
		return false;
	}
	if (limit->ban) {
		budget->banned_until = model->now + (int64_t)limit->ban;
		budget->spent = whole;
	}
	return true;
}

/* The limits are in the order of their names. */
const struct limit *model_limit(struct model_limits *model, const struct policy *policy,
				const struct packet *packet, const char *interface)
{
	const struct sight sight = model_look_at(packet);
	const struct limit *limit, *counted = NULL;

	if (model_spares(policy, &sight))
		return NULL;
	for (uint32_t turn = 0; turn < 2 * (PER_ALL + 1); turn++) {
		vec_for_each(limit, &model->limits) {
			if (turn != 2 * limit->per.sharers + !limit->ban ||
			    (sight.local_block && !limit->bogons) ||
			    !model_zone_has(limit->interfaces, interface) ||
			    !stops(model, limit, &sight))
				continue;
			if (!limit->count_only)
				return limit;
			counted = counted ?: limit;
		}
	}
	return counted;
}

size_t model_limit_bans(const struct model_limits *model)
{
	const struct record *budget;
	size_t count = 0;

	vec_for_each(budget, &model->budgets)
		count += model->now < budget->banned_until && !budget->holder.limit->count_only;
	return count;
}

void model_limits_free(struct model_limits *model)
{
	vec_free(&model->limits);
	vec_free(&model->budgets);
	vec_free(&model->regulars);
}
