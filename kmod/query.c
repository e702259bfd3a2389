// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Each lookup runs inside an RCU section, between copies from and to the caller. */
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "batch/batch.h"
#include "batch/scalar.h"
#include "binding.h"
#include "query.h"

int bw_query_info(struct bloomwall_info __user *user, struct bw_notice *notice)
{
	struct bloomwall_info info = {};
	const struct bw_maps *maps;
	struct bw_filter filter;
	struct bw_slots slots;

	if (get_user(info.flags, &user->flags))
		return -EFAULT;
	if (info.flags & ~BLOOMWALL_INFO_SEEN)
		return -EINVAL;
	if (info.flags & BLOOMWALL_INFO_SEEN && bw_notice_take(notice))
		return -ENOMEM;

	maps = bw_bound_begin(&slots);
	if (maps)
		info.instance = bw_map_id(maps->state);
	if (!bw_slots_filter(&slots, &filter))
		bw_describe(&filter, &info);
	rcu_read_unlock();
	return copy_to_user(user, &info, sizeof(info)) ? -EFAULT : 0;
}

int bw_query_list(struct bloomwall_list __user *user)
{
	struct bloomwall_list list = {};
	struct bw_filter filter;
	struct bw_slots slots;
	int err;

	if (get_user(list.number, &user->number))
		return -EFAULT;
	bw_bound_begin(&slots);
	err = bw_slots_filter(&slots, &filter) ?: bw_describe_list(&filter, &list);
	rcu_read_unlock();
	if (err)
		return err;
	return copy_to_user(user, &list, sizeof(list)) ? -EFAULT : 0;
}

int bw_query_lookup(struct bloomwall_lookup __user *user)
{
	struct bloomwall_lookup lookup;
	struct bw_filter filter;
	struct bw_slots slots;
	struct bw_flow flow;
	int err;

	if (copy_from_user(&lookup, user, offsetof(struct bloomwall_lookup, answer)))
		return -EFAULT;
	if (lookup.flags || bw_flow_from_key(&flow, &lookup.key))
		return -EINVAL;
	bw_bound_begin(&slots);
	err = bw_slots_filter(&slots, &filter);
	lookup.answer = bw_answer_flow(&filter, &flow);
	lookup.generation = bw_filter_generation(&filter);
	rcu_read_unlock();
	if (err)
		return err;
	if (copy_to_user(&user->answer, &lookup.answer, sizeof(lookup.answer)))
		return -EFAULT;
	return put_user(lookup.generation, &user->generation);
}

/* The keys of a batch that are in the kernel at one time. */
struct chunk {
	struct bw_request request;
	u64 generation;
	struct bloomwall_answer answers[BW_CHUNK];
	union {
		u8 keys[BW_CHUNK * sizeof(struct bloomwall_key)];
		struct {
			struct bloomwall_text texts[BW_CHUNK];
			u8 text_bytes[BLOOMWALL_TEXT_MAX];
		};
	};
	struct bw_batch scratch; /* not allocated for a batch that is too short to use it */
};

/* Copies the bytes of as many texts as fit, which is at least one, and points the texts at them. */
static int chunk_fetch_texts(struct chunk *chunk)
{
	size_t used = 0;
	u32 i;

	for (i = 0; i < chunk->request.count; i++) {
		struct bloomwall_text *text = &chunk->texts[i];
		const int err = bw_text_check(text);

		if (err)
			return err;
		if (text->length > sizeof(chunk->text_bytes) - used)
			break;
		if (copy_from_user(chunk->text_bytes + used, u64_to_user_ptr(text->bytes),
				   text->length))
			return -EFAULT;
		text->bytes = (unsigned long)(chunk->text_bytes + used);
		used += text->length;
	}
	chunk->request.count = i;
	return 0;
}

static int chunk_fetch(struct chunk *chunk, const struct bloomwall_batch *batch, u32 first)
{
	const size_t size = bw_format_bytes(batch->format);
	const u32 count = min_t(u32, batch->count - first, BW_CHUNK);

	chunk->request = (struct bw_request){ batch->format, count, chunk->keys, chunk->answers };
	if (copy_from_user(chunk->keys, u64_to_user_ptr(batch->keys) + first * size, count * size))
		return -EFAULT;
	return batch->format == BLOOMWALL_FORMAT_TEXT ? chunk_fetch_texts(chunk) : 0;
}

static int chunk_answer(struct chunk *chunk)
{
	struct bw_filter filter;
	struct bw_slots slots;
	int err;

	bw_bound_begin(&slots);
	err = bw_slots_filter(&slots, &filter) ?:
		      bw_answer_batch(&bw_scalar_steps, &chunk->scratch, &filter, &chunk->request);
	chunk->generation = bw_filter_generation(&filter);
	rcu_read_unlock();
	return err;
}

static int batch_answer(struct bloomwall_batch *batch, struct chunk *chunk)
{
	struct bloomwall_answer __user *answers = u64_to_user_ptr(batch->answers);
	u32 done = 0;

	do {
		const int err = chunk_fetch(chunk, batch, done) ?: chunk_answer(chunk);

		if (err)
			return err;
		if (copy_to_user(answers + done, chunk->answers,
				 chunk->request.count * sizeof(*answers)))
			return -EFAULT;
		if (!done)
			batch->generation = chunk->generation;
		else if (batch->generation != chunk->generation)
			batch->generation = 0;
		done += chunk->request.count;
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
	chunk = kvmalloc(batch.count < BW_BATCH_FEWEST ? offsetof(struct chunk, scratch) :
							 sizeof(*chunk),
			 GFP_KERNEL | __GFP_NOWARN);
	if (!chunk)
		return -ENOMEM;
	err = batch_answer(&batch, chunk);
	kvfree(chunk);
	return err ?: put_user(batch.generation, &user->generation);
}
