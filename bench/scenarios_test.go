package bench

import "testing"

func BenchmarkTwoWaits(b *testing.B)     { suite.run(b) }
func BenchmarkEachItem(b *testing.B)     { suite.run(b) }
func BenchmarkBlockedTimer(b *testing.B) { suite.run(b) }
func BenchmarkWallet(b *testing.B)       { suite.run(b) }
func BenchmarkDependent(b *testing.B)    { suite.run(b) }
func BenchmarkManyItems(b *testing.B)    { suite.run(b) }
func BenchmarkForEach(b *testing.B)      { suite.run(b) }
func BenchmarkSteps(b *testing.B)        { suite.run(b) }
func BenchmarkInterleave(b *testing.B)   { suite.run(b) }
func BenchmarkBlocks(b *testing.B)       { suite.run(b) }
func BenchmarkInterval(b *testing.B)     { suite.run(b) }
func BenchmarkOneFails(b *testing.B)     { suite.run(b) }
func BenchmarkFastest(b *testing.B)      { suite.run(b) }
func BenchmarkFirstSuccess(b *testing.B) { suite.run(b) }
func BenchmarkNodes(b *testing.B)        { suite.run(b) }
func BenchmarkMirrors(b *testing.B)      { suite.run(b) }
func BenchmarkCancel(b *testing.B)       { suite.run(b) }
func BenchmarkTailLatency(b *testing.B)  { suite.run(b) }
func BenchmarkRetry(b *testing.B)        { suite.run(b) }
func BenchmarkRetryStorm(b *testing.B)   { suite.run(b) }
func BenchmarkHeight(b *testing.B)       { suite.run(b) }
func BenchmarkReadFile(b *testing.B)     { suite.run(b) }
func BenchmarkHashes(b *testing.B)       { suite.run(b) }
func BenchmarkChunks(b *testing.B)       { suite.run(b) }
func BenchmarkStarvation(b *testing.B)   { suite.run(b) }
func BenchmarkBatch(b *testing.B)        { suite.run(b) }
func BenchmarkCost(b *testing.B)         { suite.run(b) }
func BenchmarkFanOut(b *testing.B)       { suite.run(b) }
func BenchmarkDoxbee(b *testing.B)       { suite.run(b) }
func BenchmarkParallel(b *testing.B)     { suite.run(b) }
