package redis

import (
	"context"
	"crypto/rand"
	"errors"

	goredis "github.com/redis/go-redis/v9"
)

// A life is a master's replication id, which is new after each restart and each promotion.
//
// Where scripts cannot read that, it is a random token, kept in two places: in a key of the shard,
// and in the text of the script. Redis neither saves its script cache nor replicates it, so only
// the run of the server that began the life has both. A script that holds a token is therefore
// sent to Redis once, and from then on is only ever called by its hash.

// lifeSource loads, commits or begins a life. The line before it sets token, which may be empty.
//
//	KEYS  record, log, due, keys, life
//	ARGV  "load" and the fields; "begin" and the token to replace; or what commitSource takes
//
// A load returns the life, then each field's value.
const lifeSource = `
local function life()
	local info = redis.pcall('INFO', 'replication')
	local id = type(info) == 'string' and string.match(info, 'master_replid:(%x+)')
	if id then return id end
	if token ~= '' and redis.call('GET', KEYS[5]) == token then return token end
	return false
end

if ARGV[1] == 'begin' then
	if (redis.call('GET', KEYS[5]) or '') == ARGV[2] then redis.call('SET', KEYS[5], token) end
	return 1
end
if ARGV[1] == 'load' then
	local reply = {life()}
	if not reply[1] then return redis.error_reply('` + noLife + `') end
	for i = 2, #ARGV, 1000 do -- Lua unpacks only so many values at once.
		local values = redis.call('HMGET', KEYS[1], unpack(ARGV, i, math.min(i + 999, #ARGV)))
		for j = 1, #values do reply[i + j - 1] = values[j] end
	end
	return reply
end
` + commitSource

const noLife = "NOLIFE this run of Redis is not known yet"

// lifeScript is lifeSource with its token.
type lifeScript struct {
	token string
	*goredis.Script
}

func newLifeScript(token string) lifeScript {
	return lifeScript{token, goredis.NewScript("local token = '" + token + "'" + lifeSource)}
}

var withoutToken = newLifeScript("")

// runInLife takes one round trip, and a few more the first time that it meets a life with a token.
func (s *Store) runInLife(ctx context.Context, key string, args []any) (*goredis.Cmd, error) {
	shard := s.layout.shardOf(key)
	keys := append(shard.all(key), shard.life())
	for {
		script := withoutToken
		if known, ok := s.lives.Load(shard); ok {
			script = known.(lifeScript)
		}
		reply := s.evalSha(ctx, script.Script, keys, args)
		if reply.Err() == nil {
			return reply, nil
		}
		if script.token == "" && isUncached(reply.Err()) {
			reply = script.Eval(ctx, s.conn.client, keys, args...)
		}
		if err := reply.Err(); !goredis.HasErrorPrefix(err, "NOLIFE") && !isUncached(err) {
			return reply, err
		}
		next, err := s.lifeAfter(ctx, script.token, keys)
		if err != nil {
			return nil, err
		}
		s.lives.Store(shard, next)
	}
}

func (s *Store) evalSha(ctx context.Context, script *goredis.Script, keys []string, args []any) *goredis.Cmd {
	if s.convoys.client == nil {
		return script.EvalSha(ctx, s.conn.client, keys, args...)
	}
	return s.convoys.evalSha(ctx, script, keys, args)
}

func isUncached(err error) bool {
	return errors.Is(err, goredis.ErrNoScript) || goredis.HasErrorPrefix(err, "NOSCRIPT")
}

// lifeAfter joins the life that another client has begun since the one that ended, or begins one.
// Of two that begin together, one finds its token refused and comes back to join the other.
func (s *Store) lifeAfter(ctx context.Context, ended string, keys []string) (lifeScript, error) {
	stored, err := s.conn.client.Get(ctx, keys[len(keys)-1]).Result()
	if err != nil && !errors.Is(err, goredis.Nil) {
		return lifeScript{}, err
	}
	if stored != "" && stored != ended {
		return newLifeScript(stored), nil
	}
	fresh := newLifeScript(rand.Text())
	return fresh, fresh.Eval(ctx, s.conn.client, keys, "begin", stored).Err()
}
