package shop

inline fun <T> twice(action: () -> T): T {
    action()
    return action()
}

fun String.shout(times: Int = 1) = uppercase().repeat(times)

class Till(private val prices: List<Int>) {
    val total: Int by lazy {
        prices.sumOf { it }
    }
    val isEmpty: Boolean
        get() = prices.isEmpty()

    init {
        require(prices.all { it >= 0 })
    }

    fun receipt(): List<String> {
        val lines = prices.filter { it > 0 }.map { "$it".shout() }
        if (lines.size > 9) {
            return lines.take(9)
        }
        return twice { lines }
    }

    internal fun refund(index: Int): Runnable {
        return Runnable {
            prices.asSequence().map { it / index }.sortedBy { 1 / it }.toList()
        }
    }

    suspend fun settle(): Int {
        return total
    }

    companion object {
        @JvmStatic
        fun of(vararg prices: Int) = Till(prices.toList())
    }
}
