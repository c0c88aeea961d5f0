(ns saved-keys (:import mpi.MPI Rules))

(defn mixed-up [] (Rules/mix))
(defn advance [x] (Rules/advance (int x)))
(deftype Key [] Object (hashCode [_] (mixed-up)))

(MPI/Init (make-array String 0))
(def saved #{(Key.)})
(def ranked (sorted-set-by (fn [a b] (< (Rules/rank (int a)) (Rules/rank (int b)))) 1 2 3))
(dotimes [_ 4] (.barrier MPI/COMM_WORLD))
(println (count saved) (first ranked) (advance 1))
(MPI/Finalize)
