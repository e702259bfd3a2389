// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Each lookup runs inside an RCU section, between copies from and to the caller. */
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "binding.h"
#include "query.h"
#include "shared/batch.h"
#include "shared/batch4.h"

int bw_query_info(struct bloomwall_info __user *user, struct bw_notice *notice)
{
	struct bloomwall_info info = {};
	const struct bw_maps *maps;
	struct bw_filter filter;

	if (get_user(info.flags, &user->flags))
		return -EFAULT;
	if (info.flags & ~BLOOMWALL_INFO_SEEN)
		return -EINVAL;
	if (info.flags & BLOOMWALL_INFO_SEEN && bw_notice_take(notice))
		return -ENOMEM;

	rcu_read_lock();
	maps = bw_bound_maps();
	if (maps)
		info.instance = bw_map_id(maps->state);
	if (!bw_bound_filter(&filter))
		bw_describe(&filter, &info);
	rcu_read_unlock();
	return copy_to_user(user, &info, sizeof(info)) ? -EFAULT : 0;
}

int bw_query_list(struct bloomwall_list __user *user)
{
	struct bloomwall_list list = {};
	struct bw_filter filter;
	int err;

	if (get_user(list.number, &user->number))
		return -EFAULT;
	rcu_read_lock();
	err = bw_bound_filter(&filter) ?: bw_describe_list(&filter, &list);
	rcu_read_unlock();
	if (err)
		return err;
	return copy_to_user(user, &list, sizeof(list)) ? -EFAULT : 0;
}

int bw_query_lookup(struct bloomwall_lookup __user *user)
{
	struct bloomwall_lookup lookup;
	struct bw_filter filter;
	struct bw_flow flow;
	int err;

	if (copy_from_user(&lookup, user, offsetof(struct bloomwall_lookup, answer)))
		return -EFAULT;
	if (lookup.flags || bw_flow_from_key(&flow, &lookup.key))
		return -EINVAL;
	rcu_read_lock();
	err = bw_bound_filter(&filter);
	lookup.answer = bw_answer(bw_lookup(&filter, &flow));
	lookup.generation = bw_filter_generation(&filter);
	rcu_read_unlock();
	if (err)
		return err;
	if (copy_to_user(&user->answer, &lookup.answer, sizeof(lookup.answer)))
		return -EFAULT;
	return put_user(lookup.generation, &user->generation);
}

#define CHUNK_KEYS 320
static_assert(CHUNK_KEYS <= BW_CHUNK);

/* The keys of a batch that are in the kernel at one time. */
struct chunk {
	enum bloomwall_format format;
	u32 count;
	u64 generation;
	union {
		__be32 ipv4[CHUNK_KEYS]; /* or as many other keys as fit */
		struct bloomwall_text text;
	} keys;
	union {
		struct bw_batch4 ipv4;
		struct bw_group flows;
		u8 text[BLOOMWALL_TEXT_MAX];
	} scratch;
	struct bloomwall_answer answers[CHUNK_KEYS];
};

static int chunk_fetch(struct chunk *chunk, const struct bloomwall_batch *batch, u32 first)
{
	const struct bloomwall_text *text = &chunk->keys.text;
	const size_t size = bw_format_bytes(chunk->format);
	const bool is_text = chunk->format == BLOOMWALL_FORMAT_TEXT;
	int err;

	chunk->count = min_t(u32, batch->count - first, is_text ? 1 : sizeof(chunk->keys) / size);
	if (copy_from_user(&chunk->keys, u64_to_user_ptr(batch->keys) + first * size,
			   chunk->count * size))
		return -EFAULT;
	if (!is_text || !chunk->count)
		return 0;
	err = bw_text_check(text);
	if (!err && copy_from_user(chunk->scratch.text, u64_to_user_ptr(text->bytes), text->length))
		return -EFAULT;
	return err;
}

static int chunk_answer_from(struct chunk *chunk, const struct bw_filter *filter)
{
	const struct bw_keys4 ipv4 = { chunk->keys.ipv4, chunk->count };
	struct bw_verdict verdict;

	chunk->generation = bw_filter_generation(filter);
	if (!chunk->count)
		return 0;
	switch (chunk->format) {
	case BLOOMWALL_FORMAT_IPV4:
		bw_answer_ipv4(&bw_plain_steps, &chunk->scratch.ipv4, filter, ipv4, chunk->answers);
		return 0;
	case BLOOMWALL_FORMAT_TEXT:
		verdict = bw_lookup_text(filter, chunk->scratch.text, chunk->keys.text.length);
		chunk->answers[0] = bw_answer(verdict);
		return 0;
	default:
		return bw_answer_flows(&chunk->scratch.flows, filter, chunk->format, &chunk->keys,
				       chunk->count, chunk->answers);
	}
}

static int chunk_answer(struct chunk *chunk)
{
	struct bw_filter filter;
	int err;

	rcu_read_lock();
	err = bw_bound_filter(&filter) ?: chunk_answer_from(chunk, &filter);
	rcu_read_unlock();
	return err;
}

static int batch_answer(struct bloomwall_batch *batch, struct chunk *chunk)
{
	struct bloomwall_answer __user *answers = u64_to_user_ptr(batch->answers);
	u32 done = 0;

	chunk->format = batch->format;
	do {
		const int err = chunk_fetch(chunk, batch, done) ?: chunk_answer(chunk);

		if (err)
			return err;
		if (copy_to_user(answers + done, chunk->answers, chunk->count * sizeof(*answers)))
			return -EFAULT;
		if (!done)
			batch->generation = chunk->generation;
		else if (batch->generation != chunk->generation)
			batch->generation = 0;
		done += chunk->count;
		if (fatal_signal_pending(current))
			return -EINTR;
		cond_resched();
	} while (done < batch->count);
	return 0;
}

int bw_query_batch(struct bloomwall_batch __user *user)
{
	struct bloomwall_batch batch;
	struct chunk *chunk;
	int err;

	if (copy_from_user(&batch, user, sizeof(batch)))
		return -EFAULT;
	if (batch.flags || !bw_format_bytes(batch.format))
		return -EINVAL;
	if (batch.count > BLOOMWALL_BATCH_MAX)
		return -E2BIG;
	chunk = kmalloc(sizeof(*chunk), GFP_KERNEL);
	if (!chunk)
		return -ENOMEM;
	err = batch_answer(&batch, chunk);
	kfree(chunk);
	return err ?: put_user(batch.generation, &user->generation);
}
